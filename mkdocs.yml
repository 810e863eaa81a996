site_name: perceptron
site_description: Fast, explainable classifiers for tables, texts, streams and tokens
use_directory_urls: false  # so that the site can be read from a folder, without a server

theme:
  name: material
  font: false  # the pages load nothing from elsewhere
  features: [navigation.sections, navigation.footer, toc.integrate]

extra_css: [style.css]
exclude_docs: |
  docstrings.py
  __pycache__/

nav:
  - Start: index.md
  - choosing.md
  - Guides:
      - guides/churn.md
      - guides/tickets.md
      - guides/clicks.md
      - guides/entities.md
      - guides/probe.md
      - guides/watching.md
  - Models:
      - perceptron.md
      - tables.md
      - text.md
      - streams.md
      - tagging.md
      - Classic variants: variants.md
      - learning.md
  - Using it:
      - command-line.md
      - files.md
      - saved-models.md
      - scikit-learn.md
      - dask.md
  - Reference:
      - reference/perceptron.md
      - reference/table.md
      - reference/text.md
      - reference/streams.md
      - reference/tagger.md
      - reference/variants.md
      - reference/functions.md
  - The project:
      - performance.md
      - platforms.md
      - architecture.md

validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn

markdown_extensions:
  - pymdownx.highlight
  - pymdownx.superfences
  - toc: {permalink: true}

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          options:
            allow_inspection: false  # the sources are read, so nothing need be compiled
            extensions: [docs/docstrings.py]
            docstring_style: numpy
            docstring_section_style: list
            docstring_options: {warn_missing_types: false}
            filters: ["!^_", "!^([gs]et_params|get_metadata_routing|set_.*_request)$"]
            inherited_members: true
            members_order: source
            group_by_category: false
            merge_init_into_class: true
            separate_signature: true
            line_length: 72
            show_bases: false
            show_labels: false
            show_root_heading: true
            show_root_full_path: false
            show_source: false
            show_symbol_type_heading: true
