"""Arithmetic on rows, compiled into `_core` for each instruction set. No Python objects."""
