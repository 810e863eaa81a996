"""Checks that a wheel holds each module, stub and compiled extension, and nothing else."""

import re
import sys
from pathlib import Path
from zipfile import ZipFile

expected = {
    re.sub(r"\.pyx$", ".so", path.as_posix())
    for path in Path("perceptron").rglob("*")
    if path.suffix in (".py", ".pyi", ".pyx", ".typed")
}
with ZipFile(sys.argv[1]) as wheel:
    found = {
        re.sub(r"\.cpython-[^.]+\.so$", ".so", name)
        for name in wheel.namelist()
        if not name.endswith("/") and ".dist-info/" not in name
    }
if found != expected:
    sys.exit(f"the wheel lacks {sorted(expected - found)}, and adds {sorted(found - expected)}")
print(f"the wheel holds the {len(found)} files that it should")
