WORKER_PACKAGES += libjpeg
DEBIAN_PACKAGES += libjpeg62-turbo-dev libstb-dev

# stb_image is compiled from its header, for three formats alone, which leaves parts of it unused.
$(BUILD)/objects/renderer/image/decoders/legacy.o: FILE_FLAGS += -Wno-unused-function
