# The filter is plain C, written for the compiler to vectorize.
$(call objects,renderer/image/encoders/png_filter.c): FILE_FLAGS += -ftree-vectorize
