# Only Assimp's headers are needed to build. The library is loaded by name when a model needs it.
DEBIAN_PACKAGES += libassimp-dev
ASSIMP_MAJOR = $(firstword $(subst ., ,$(shell pkg-config --modversion assimp)))
$(BUILD)/objects/renderer/formats/assimp/library.o: FILE_FLAGS += -DASSIMP_MAJOR='"$(ASSIMP_MAJOR)"'
