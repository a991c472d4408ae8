BENCH_DEBIAN_PACKAGES += python3 wrk nginx-light
