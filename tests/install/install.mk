TEST_DEBIAN_PACKAGES += dpkg-dev git groff-base
TEST_SUITES += test-install

# The script's own make is not a part of this one.
test-install:
	env -u MAKEFLAGS -u MAKELEVEL FRUSTUM_TEST_BUILD=$(BUILD) tests/install/run
