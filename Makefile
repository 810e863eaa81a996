# Each target makes .venv and compiles the kernels first, if that is still to do.
PYTHON ?= python3
python := .venv/bin/python
compiled := $(shell find perceptron -name '*.pyx' -o -name '*.px[di]' -o -name '*.h')

.PHONY: test bench build clean

test: build
	$(python) -m pytest $(ARGS)

bench: build
	$(python) -m perceptron.bench $(ARGS)

# A second make, because the first has read the times of the files before pip compiled anything.
build: .venv/installed
	@$(MAKE) --silent .venv/compiled

clean:
	rm -rf .venv build dist wheelhouse *.egg-info
	find perceptron -name '*.so' -delete

.venv/installed: pyproject.toml setup.py
	$(PYTHON) -m venv .venv
	$(python) -m pip install --upgrade setuptools Cython --editable '.[test,bench]'
	touch $@ .venv/compiled

# Unlike pip, this compiles only what has changed.
.venv/compiled: $(compiled)
	$(python) setup.py --quiet build_ext --inplace
	touch $@
