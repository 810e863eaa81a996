"""To be run on a CPU without AVX, where one wrong instruction ends the process."""

import pkgutil

import numpy as np
from scipy.sparse import csr_array

import perceptron
from perceptron._kernels import builds

assert builds.available() == ["baseline"]
assert builds.active() == "baseline"

X = np.random.default_rng(0).normal(size=(300, 20))
for y in (X[:, 0] > 0, X[:, :3].argmax(axis=1)):
    for rows in (X, X.astype(np.float32), csr_array(X)):
        assert perceptron.Perceptron().fit(rows, y).score(rows, y) > 0.9

for module in pkgutil.walk_packages(perceptron.__path__, "perceptron."):
    build = module.name.rpartition(".")[2]
    if build.startswith("avx"):
        try:
            builds.use(build)
        except ValueError as error:
            print(error)
        else:
            raise AssertionError(f"{build} was not refused")
print("trained on the baseline kernels")
