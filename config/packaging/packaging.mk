PREFIX ?= /usr/local
SYSCONFDIR ?= $(if $(filter /usr,$(PREFIX)),/etc,$(PREFIX)/etc)
VERSION = $(shell sed -n 's/.*FRUSTUM_VERSION "\(.*\)"/\1/p' renderer/base/version.h)
ROOT = $(DESTDIR)$(PREFIX)
CONFIG_FILE = $(DESTDIR)$(SYSCONFDIR)/frustum/frustumd.json
MANUALS := $(BUILD)/frustum.1 $(BUILD)/frustumd.8

# Copies a file, and makes the paths in it those of this installation.
install_with_paths = sed 's|/usr/bin/frustum|$(PREFIX)/bin/frustum|; \
    s|/etc/frustum/|$(SYSCONFDIR)/frustum/|' $(1) | install -D -m 644 /dev/stdin '$(2)'

.PHONY: install uninstall deb deb-packages
install: $(PROGRAMS) $(MANUALS)
	install -D -t '$(ROOT)/bin' $(PROGRAMS)
	install -D -m 644 -t '$(ROOT)/share/man/man1' $(BUILD)/frustum.1
	install -D -m 644 -t '$(ROOT)/share/man/man8' $(BUILD)/frustumd.8
	install -D -m 644 -t '$(ROOT)/share/mime/packages' config/packaging/frustum.xml
	$(call install_with_paths,config/packaging/frustum.thumbnailer,$(ROOT)/share/thumbnailers/frustum.thumbnailer)
	$(call install_with_paths,config/frustumd.service,$(ROOT)/lib/systemd/system/frustumd.service)
	test -e '$(CONFIG_FILE)' || install -D -m 644 config/frustumd.json '$(CONFIG_FILE)'

# A config file that was edited stays, as do the stored models.
uninstall:
	cd '$(ROOT)' && rm -f bin/frustum bin/frustumd share/man/man1/frustum.1 share/man/man8/frustumd.8 \
	    share/mime/packages/frustum.xml share/thumbnailers/frustum.thumbnailer \
	    lib/systemd/system/frustumd.service
	if cmp -s config/frustumd.json '$(CONFIG_FILE)'; then rm '$(CONFIG_FILE)'; fi

deb-packages:
	$(call ensure_packages,$(DEBIAN_PACKAGES) dpkg-dev)

deb: deb-packages
	@rm -rf $(BUILD)/deb && $(MAKE) --silent install DESTDIR=$(BUILD)/deb/root PREFIX=/usr
	config/packaging/make-deb $(BUILD)/deb/root $(VERSION) $(ASSIMP_MAJOR) $(BUILD)

# Each program prints its help from its tables, and its man page is that text in another form.
$(BUILD)/frustum.1: SUMMARY := draw 3D models without a GPU
$(BUILD)/frustumd.8: SUMMARY := serve pictures of 3D models over HTTP
$(BUILD)/frustum.1: $(BUILD)/frustum
$(BUILD)/frustumd.8: $(BUILD)/frustumd
$(MANUALS): config/packaging/manual.awk
	$(basename $@) --help | awk -f $< -v page=$(@F) -v version=$(VERSION) -v summary='$(SUMMARY)' >$@
