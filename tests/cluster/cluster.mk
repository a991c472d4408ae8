TEST_DEBIAN_PACKAGES += nats-server haproxy
TEST_SUITES += test-cluster

test-cluster: $(filter $(BUILD)/tests/api/%,$(TEST_PROGRAMS))
	FRUSTUM_TEST_BUILD=$(BUILD) tests/cluster/run $(filter %_test,$^)
