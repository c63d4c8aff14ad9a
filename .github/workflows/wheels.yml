name: Wheels

on:
  push:
    tags: ["*"]
  pull_request:
    paths: [hatch_build.py, pyproject.toml, rubberkey/compiler/**, .github/**]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  build:
    runs-on: ${{ matrix.system }}
    timeout-minutes: 20
    strategy:
      fail-fast: false
      matrix:
        system: [ubuntu-latest, windows-latest, macos-latest]
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-python@v7
        with:
          python-version: "3.11"
      - run: pip wheel --no-deps --wheel-dir dist .
        env:
          RUBBERKEY_PREBUILD: "1"
      # The code is linked to no C library, and PyPI takes no plain linux tag.
      - if: runner.os == 'Linux'
        run: |
          pip install wheel
          wheel tags --remove --platform-tag manylinux_2_17_x86_64 dist/*.whl
      - uses: actions/upload-artifact@v4
        with:
          name: wheel-${{ matrix.system }}
          path: dist/*.whl
          if-no-files-found: error

  # On another host and another Python, as a user would.
  try:
    needs: build
    runs-on: ${{ matrix.system }}
    timeout-minutes: 10
    strategy:
      fail-fast: false
      matrix:
        system: [ubuntu-latest, windows-latest, macos-latest]
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
          sparse-checkout: .github
      - uses: actions/setup-python@v7
        with:
          python-version: "3.13"
      - uses: actions/download-artifact@v4
        with:
          name: wheel-${{ matrix.system }}
          path: dist
      - run: pip install dist/*.whl
      - run: python .github/try_wheel.py
