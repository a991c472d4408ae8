# The benchmark's peer, whose packages only `make bench` installs.
BENCH_DEBIAN_PACKAGES += python3-numpy python3-pil time libassimp-dev libegl-dev libopengl-dev \
    libegl-mesa0 libgl1-mesa-dri libcglm-dev libstb-dev
BENCH_HELPERS += $(BUILD)/bench/peer
PEER_PACKAGES := egl opengl assimp libpng stb cglm
PEER_OBJECTS := $(call objects,$(call sources,tests/bench/peer))

$(BUILD)/bench/peer: $(PEER_OBJECTS)
	@mkdir -p $(@D)
	$(LINK) $^ $(shell pkg-config --libs $(PEER_PACKAGES)) -lm

ifdef IS_TIDY
ifneq ($(shell pkg-config --exists $(PEER_PACKAGES) && echo found),found)
$(PEER_OBJECTS): compile = echo "clang-tidy leaves out $< until 'make bench' has installed its headers."
endif
endif
