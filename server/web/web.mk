# Embeds the page and the explorer's examples in the daemon.
WEB_EXAMPLES := $(sort $(wildcard $(addprefix docs/examples/*.,json mod mesh)))
WEB_FILES := server/web/index.html $(call files,server/web/page,*.*) $(WEB_EXAMPLES)

web_symbol = $(subst /,_,$(subst .,_,$(subst -,_,$(1))))
web_path = /$(patsubst index.html,,$(patsubst server/web/%,%,$(1:docs/%=%)))
web_file = WEB_FILE($(call web_symbol,$(1)), "$(1)", "$(call web_path,$(1))")

# The folders are listed too, so that removing a file rebuilds.
$(call objects,server/web/assets.c): $(WEB_FILES) $(sort $(dir $(WEB_FILES)))
$(call objects,server/web/assets.c): FILE_FLAGS = -DEXAMPLE_NAMES='"$(notdir $(WEB_EXAMPLES))"' \
    -DWEB_FILES='$(foreach file,$(WEB_FILES),$(call web_file,$(file)))'
