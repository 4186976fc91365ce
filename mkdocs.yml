site_name: suffice
site_description: Label a fixed pile of rows at least cost
use_directory_urls: false
theme:
  name: material
  font: false
  features: [content.code.copy, navigation.sections]
  palette:
    - media: "(prefers-color-scheme: light)"
      scheme: default
      primary: teal
    - media: "(prefers-color-scheme: dark)"
      scheme: slate
      primary: teal
nav:
  - index.md
  - costs.md
  - python.md
  - config.md
  - results.md
  - api.md
markdown_extensions:
  - admonition
  - pymdownx.superfences
  - pymdownx.highlight
  - toc: { permalink: true }
plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [core, plugins]
          options:
            show_source: false
            show_root_heading: true
            show_root_full_path: false
            members_order: source
            heading_level: 3
            separate_signature: true
            show_signature_annotations: true
            merge_init_into_class: true
validation:
  anchors: warn
  omitted_files: warn
