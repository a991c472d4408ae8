API_TEST_PROGRAMS = $(filter $(BUILD)/tests/api/%,$(TEST_PROGRAMS))

.PHONY: test-container
test-container:
	$(call ensure_packages,$(DEBIAN_PACKAGES) $(TEST_DEBIAN_PACKAGES))
	@$(MAKE) --silent $(PROGRAMS) $(API_TEST_PROGRAMS)
	FRUSTUM_TEST_BUILD=$(BUILD) tests/container/run $(API_TEST_PROGRAMS)
