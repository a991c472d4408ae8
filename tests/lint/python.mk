# Debian 12 has no ruff, so this uses the WebAssembly build that its makers publish on npm.
LINT_DEBIAN_PACKAGES += python3 $(NODE_PACKAGES)
LINTERS += lint-python

RUFF_VERSION := 0.17.3
RUFF_FOLDER := $(BUILD)/ruff-$(RUFF_VERSION)
PYTHON_FILES = $(call files,$(FOLDERS),*.py) \
    $(shell grep -rlI --exclude-dir=node_modules --exclude='*.py' '^.!/usr/bin/python3' $(FOLDERS))
TOML_TO_JSON := import json, sys, tomllib; json.dump(tomllib.load(sys.stdin.buffer), sys.stdout)
RUFF = /usr/bin/python3 -c '$(TOML_TO_JSON)' < .ruff.toml | \
    NODE_PATH=$(RUFF_FOLDER)/node_modules node tests/lint/ruff.cjs

$(RUFF_FOLDER)/node_modules:
	npm install --prefix $(@D) --no-save --ignore-scripts --no-audit --no-fund \
	    @astral-sh/ruff-wasm-nodejs@$(RUFF_VERSION)

lint-python: $(RUFF_FOLDER)/node_modules
	$(RUFF) check $(PYTHON_FILES)

.PHONY: format-python
format: format-python
format-python: $(RUFF_FOLDER)/node_modules
	$(RUFF) format $(PYTHON_FILES)
