DEBIAN_PACKAGES += libstb-dev

# stb_image is compiled from its header, for three formats alone, which leaves parts of it unused.
$(BUILD)/objects/renderer/image/decoders/legacy.o: FILE_FLAGS += -Wno-unused-function
