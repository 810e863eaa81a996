# Each target first makes .venv, and compiles the kernels if it needs them.
PYTHON ?= python3
python := .venv/bin/python
compiled := $(shell find perceptron -name '*.pyx' -o -name '*.px[di]' -o -name '*.h')

.PHONY: test bench docs build clean

test: build
	$(python) -m pytest $(ARGS)

bench: build
	$(python) -m perceptron.bench $(ARGS)

# The manual, in site/. A broken link or a docstring that cannot be read fails it.
docs: .venv/docs
	PATH="$(CURDIR)/.venv/bin:$$PATH" mkdocs build --strict

# A second make, because the first has read the times of the files before pip compiled anything.
build: .venv/installed
	@$(MAKE) --silent .venv/compiled

clean:
	rm -rf .venv build dist site wheelhouse *.egg-info
	find perceptron -name '*.so' -delete

.venv/installed: pyproject.toml setup.py
	$(PYTHON) -m venv .venv
	$(python) -m pip install --upgrade setuptools Cython --editable '.[test,bench]'
	touch $@ .venv/compiled

.venv/docs: pyproject.toml
	$(PYTHON) -m venv .venv
	$(python) -m pip install --quiet 'pip>=25.1'
	$(python) -m pip install --quiet --group docs
	touch $@

# Unlike pip, this compiles only what has changed.
.venv/compiled: $(compiled)
	$(python) setup.py --quiet build_ext --inplace
	touch $@
