# The same kernels, which setup.py compiles for AVX2.
include "../_core.pyx"
