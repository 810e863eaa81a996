"""Fast linear classifiers on Cython kernels."""

__version__ = "0.1.0"
