"""Compiles every .pyx in the package; the kernels once for each instruction set."""

import os
import sysconfig
from pathlib import Path

import numpy as np
from Cython.Build import cythonize
from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext

PLATFORM = sysconfig.get_platform()
PARALLEL = min(os.cpu_count() or 1, 61)  # Windows refuses a larger pool of processes

# No fused multiply-add and no reordered sums: every build must give the same bits.
FLAGS = {
    "unix": ["-O3", "-g0", "-ffp-contract=off", "-fno-math-errno", "-fno-trapping-math"],
    "msvc": ["/O2", "/fp:precise"],
}
X86_BUILDS = {
    "perceptron._kernels.avx2": {"unix": ["-mavx2"], "msvc": ["/arch:AVX2"]},
    "perceptron._kernels.avx512": {"unix": ["-mavx512f"], "msvc": ["/arch:AVX512"]},
}
DIRECTIVES = {
    "language_level": 3,
    "boundscheck": False,
    "wraparound": False,
    "cdivision": True,
    "auto_pickle": False,
}


class BuildWithFlags(build_ext):
    def build_extensions(self):
        """Cython runs only now, so that an sdist or a look at the metadata need not wait for it."""
        translated = cythonize(
            self.extensions,
            build_dir="build",
            compiler_directives=DIRECTIVES,
            nthreads=self.parallel,
        )
        for extension, as_c in zip(self.extensions, translated, strict=True):
            extension.sources, extension.depends = as_c.sources, as_c.depends
        super().build_extensions()

    def build_extension(self, extension):
        compiler = "msvc" if self.compiler.compiler_type == "msvc" else "unix"
        instruction_set = X86_BUILDS.get(extension.name, {}).get(compiler, [])
        if PLATFORM.endswith("universal2"):  # one compiler call makes both of a Mac's binaries
            instruction_set = [part for flag in instruction_set for part in ("-Xarch_x86_64", flag)]
        extension.extra_compile_args = FLAGS[compiler] + instruction_set
        super().build_extension(extension)


def extensions():
    on_x86 = PLATFORM.endswith(("x86_64", "amd64", "universal2"))
    for source in sorted(Path("perceptron").rglob("*.pyx")):
        name = ".".join(source.with_suffix("").parts)
        if on_x86 or name not in X86_BUILDS:
            yield Extension(
                name,
                [source.as_posix()],
                include_dirs=["perceptron", np.get_include()],
                define_macros=[("NPY_NO_DEPRECATED_API", "NPY_1_7_API_VERSION")],
            )


if __name__ == "__main__":  # Cython's worker processes may import this file
    setup(
        ext_modules=list(extensions()),
        cmdclass={"build_ext": BuildWithFlags},
        options={"build_ext": {"parallel": PARALLEL}},
    )
