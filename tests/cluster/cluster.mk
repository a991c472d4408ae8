TEST_DEBIAN_PACKAGES += nats-server
