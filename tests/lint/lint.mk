LINT_DEBIAN_PACKAGES += clang-format clang-tidy shellcheck
LINTERS += lint-format lint-layers lint-shell lint-tidy

SHELL_SCRIPTS = $(shell grep -rlIE --exclude-dir=node_modules --exclude='*.md' --exclude='*.c' \
    '^.!/(usr/)?bin/(env )?(ba)?sh' .ci $(FOLDERS))
C_FILES = $(call sources,$(FOLDERS)) $(call files,$(FOLDERS),*.h)

.PHONY: lint format tidy-objects
lint: deps
	@$(MAKE) --silent --output-sync --keep-going $(LINTERS)
	@echo "Lint is clean."

format:
	clang-format -i $(C_FILES)

lint-format:
	clang-format --dry-run --Werror $(C_FILES)

lint-layers:
	awk -f tests/lint/layers.awk tests/lint/layers.txt $(filter-out tests/%,$(C_FILES))

lint-shell:
	shellcheck --external-sources $(SHELL_SCRIPTS)

# A build of its own, in which clang-tidy stands in for the compiler. Each file is thus checked with
# its own flags, in parallel, and again only when it or a header has changed.
lint-tidy:
	$(MAKE) tidy-objects BUILD=$(BUILD)/tidy IS_TIDY=yes

tidy-objects: $(call objects,$(call sources,$(FOLDERS)))

ifdef IS_TIDY
compile = clang-tidy --quiet $< -- $(2) -Wno-unknown-warning-option -fno-caret-diagnostics && \
    $(1) $(2) -MM -MP -MT $@ -MF $(@:.o=.d) $< && touch $@
endif
