TEST_DEBIAN_PACKAGES += libmeshoptimizer-dev
$(BUILD)/tests/unit/gltf_compression_test: TEST_LIBS += -lmeshoptimizer
