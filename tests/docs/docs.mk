# make docs-pictures  draws each scene of docs/examples again, into the PNG beside it
EXAMPLE_PICTURES := $(patsubst %.json,%.png,$(wildcard docs/examples/*.json))

.PHONY: docs-pictures
docs-pictures: $(EXAMPLE_PICTURES)

$(EXAMPLE_PICTURES): %.png: %.json $(BUILD)/frustum
	$(BUILD)/frustum render $< --samples 16 --strict -o $@
