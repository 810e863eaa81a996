name: Checks

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  checks:
    runs-on: ubuntu-24.04
    timeout-minutes: 40
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11" # the oldest NumPy and SciPy that we declare have wheels for it
      - run: bash .ci/run
      - run: bash .ci/run oldest routes old_cpu clang
      - uses: actions/upload-artifact@v6
        with:
          name: sdist
          path: dist/*.tar.gz
