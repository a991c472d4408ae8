# make          builds build/frustumd and build/frustum
# make test     runs every test, plain and under the sanitizers
# make lint     checks format, static analysis and layering

BUILD ?= build
CFLAGS ?= -O2 -g
CXXFLAGS ?= $(CFLAGS)
MAKEFLAGS += --no-builtin-rules
.DEFAULT_GOAL := all
.DELETE_ON_ERROR:
.SECONDARY:

WORKER_PACKAGES := jansson libpng libisal libseccomp zlib expat libjpeg libwebp libcrypto
DAEMON_PACKAGES := jansson libmicrohttpd libuv sqlite3 libcrypto
TEST_PACKAGES := cmocka libcurl
WORKER_LIBS = $(shell pkg-config --libs $(WORKER_PACKAGES)) -lm
DAEMON_LIBS = $(shell pkg-config --libs $(DAEMON_PACKAGES)) -lm
TEST_LIBS = $(shell pkg-config --libs $(TEST_PACKAGES)) $(WORKER_LIBS) $(DAEMON_LIBS)

# Without contraction, every instruction set rounds alike and so draws the same pixels.
COMMON_FLAGS := -D_GNU_SOURCE -I. -pthread -ffp-contract=off -fno-math-errno -Wall -Wextra -Werror
C_FLAGS = -std=gnu11 $(COMMON_FLAGS) -Wshadow -Wstrict-prototypes -Wvla
LINK = $(CC) $(CFLAGS) $(LDFLAGS) -pthread -Wl,--as-needed -o $@

sources = $(sort $(shell find $(wildcard $(1)) -name '*.c' -o -name '*.cpp'))
objects = $(patsubst %,$(BUILD)/objects/%.o,$(basename $(1)))

# All but the two main functions goes into one archive, from which each program takes what it calls.
LIBRARY_SOURCES := $(filter-out %/main.c,$(call sources,renderer protocol config server))
LIBRARY := $(BUILD)/libfrustum.a
TEST_SUPPORT := $(BUILD)/libtestsupport.a
TEST_PROGRAMS := $(patsubst %.c,$(BUILD)/%,$(filter %_test.c,$(call sources,tests)))

# A folder that needs more than the above says so in a fragment of its own.
include $(sort $(shell find $(wildcard renderer protocol config server tests docker) -name '*.mk' -not -path '*/node_modules/*'))

.PHONY: all test clean
all: $(BUILD)/frustumd $(BUILD)/frustum

$(BUILD)/objects/%.o: %.c
	@mkdir -p $(@D)
	$(CC) $(C_FLAGS) $(CPPFLAGS) $(CFLAGS) $(FILE_FLAGS) -MMD -MP -c -o $@ $<

$(BUILD)/objects/%.o: %.cpp
	@mkdir -p $(@D)
	$(CXX) -std=c++17 $(COMMON_FLAGS) $(CPPFLAGS) $(CXXFLAGS) $(FILE_FLAGS) -MMD -MP -c -o $@ $<

$(LIBRARY): $(call objects,$(LIBRARY_SOURCES))
$(TEST_SUPPORT): $(call objects,$(call sources,tests/support))
$(LIBRARY) $(TEST_SUPPORT):
	@rm -f $@ && $(AR) qcsT $@ $^

$(BUILD)/frustumd: $(call objects,server/main.c) $(LIBRARY)
	$(LINK) $^ $(DAEMON_LIBS)

$(BUILD)/frustum: $(call objects,server/worker/main.c) $(LIBRARY)
	$(LINK) $^ $(WORKER_LIBS)

$(BUILD)/tests/%_test: $(BUILD)/objects/tests/%_test.o $(TEST_SUPPORT) $(LIBRARY)
	@mkdir -p $(@D)
	$(LINK) $^ $(TEST_LIBS)

test: all $(TEST_PROGRAMS)
	@set -e; for program in $(TEST_PROGRAMS); do FRUSTUM_TEST_BUILD=$(BUILD) $$program; done

clean:
	rm -rf $(BUILD)

-include $(shell find $(BUILD)/objects -name '*.d' 2>/dev/null)
