# The same kernels, which setup.py compiles for AVX-512.
include "../_core.pyx"
