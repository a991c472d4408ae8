DAEMON_PACKAGES += libnats
DEBIAN_PACKAGES += libnats-dev
