site_name: Rubberkey
site_description: A fast, cycle-exact, scriptable ZX Spectrum emulator
use_directory_urls: false

# To add a page, give it a line here and one in docs/index.md. Its title is its first heading.
nav:
  - Home: index.md
  - Get started:
      - Install and try it: start.md
      - Tutorial: tutorial.md
  - Play and run programs:
      - playing.md
      - games.md
      - starting.md
      - models.md
      - disks.md
      - replay.md
  - Test your software:
      - testing.md
      - python.md
      - basic.md
      - test-suites.md
  - Measure and debug:
      - debugging.md
      - bare-z80.md
      - editor.md
  - Study games and collections:
      - batch.md
      - reading-games.md
      - gymnasium.md
  - Look something up:
      - commands.md
      - reference.md
      - formats.md
      - glossary.md
      - changelog.md
  - See how it works:
      - accuracy.md
      - performance.md
      - translation.md
      - architecture.md
      - contributing.md

# The examples that pages link to. tools/site_hooks.py makes these, and copies the pages at the root.
not_in_nav: /source-*.md

validation:
  omitted_files: warn
  unrecognized_links: warn
  anchors: warn

theme:
  name: material
  font: false
  features: [content.code.copy, navigation.footer, navigation.sections, search.highlight]
  palette:
    primary: black

markdown_extensions:
  - pymdownx.highlight
  - pymdownx.superfences
  - toc:
      permalink: true

hooks: [tools/site_hooks.py]

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [., media, roms, ula, z80]
          options:
            extensions: ["tools/reference.py:Comments"]
            docstring_options: {returns_multiple_items: false, returns_named_value: false}
            docstring_section_style: list
            inherited_members: true
            separate_signature: true
            show_attribute_values: false
            show_bases: false
            show_if_no_docstring: true
            show_labels: false
            show_root_full_path: false
            show_root_heading: true
            show_signature_annotations: true
            show_source: false
