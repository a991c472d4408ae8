# Tests and lints the web page. Node.js, npm and Chromium count as present if they are on PATH.
package_unless_found = $(if $(shell command -v $(1)),,$(2))
NODE_PACKAGES := $(call package_unless_found,node,nodejs) $(call package_unless_found,npm,npm)
TEST_DEBIAN_PACKAGES += $(NODE_PACKAGES) $(call package_unless_found,chromium,chromium)
LINT_DEBIAN_PACKAGES += $(NODE_PACKAGES)
TEST_SUITES += test-browser
LINTERS += lint-web

NODE_MODULES := tests/browser/node_modules/.package-lock.json
NODE_TOOLS := tests/browser/node_modules/.bin
PRETTIER := $(NODE_TOOLS)/prettier --log-level warn --print-width 100 server/web 'tests/browser/*.js'

$(NODE_MODULES): tests/browser/package-lock.json
	npm ci --prefix tests/browser --ignore-scripts --no-audit --no-fund

test-browser: $(NODE_MODULES)
	FRUSTUM_TEST_BUILD=$(BUILD) node tests/browser/page.test.js

lint-web: $(NODE_MODULES)
	$(PRETTIER) --check
	$(NODE_TOOLS)/eslint --config tests/browser/eslint.config.js server/web tests/browser
	$(NODE_TOOLS)/tsc --project tests/browser

.PHONY: format-web screenshots
format: format-web
format-web: $(NODE_MODULES)
	$(PRETTIER) --write

# Every view in both widths and themes, under $(BUILD)/screenshots, and the README's picture.
screenshots: $(NODE_MODULES) $(PROGRAMS)
	FRUSTUM_TEST_BUILD=$(BUILD) node tests/browser/screenshots.js
