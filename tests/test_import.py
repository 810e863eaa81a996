import os
import shutil
import subprocess
import sys
from pathlib import Path

import perceptron


def run(code, cwd=None, **variables):
    command = [sys.executable, "-c", code]
    return subprocess.run(
        command, cwd=cwd, env=os.environ | variables, capture_output=True, text=True
    )


def test_importing_and_training_load_no_heavy_library():
    code = """if True:
        import sys, perceptron
        perceptron.Perceptron().fit([[0], [1]], [0, 1]).predict([[1]])
        print({"scipy", "sklearn", "tqdm", "pandas", "dask"} & set(sys.modules))
    """
    assert run(code).stdout == "set()\n"


def test_the_environment_chooses_the_kernel_build():
    code = "from perceptron._kernels import builds; print(builds.active())"
    assert run(code, PERCEPTRON_ISA="baseline").stdout == "baseline\n"
    assert "cannot run 'sse9' kernels" in run(code, PERCEPTRON_ISA="sse9").stderr


def test_an_unbuilt_checkout_says_how_to_build(tmp_path):
    compiled = shutil.ignore_patterns("*.so", "*.pyd")
    shutil.copytree(Path(perceptron.__file__).parent, tmp_path / "perceptron", ignore=compiled)
    assert "pip install -e ." in run("import perceptron", cwd=tmp_path).stderr
