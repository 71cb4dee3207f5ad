name: Tests

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  tests:
    name: Python ${{ matrix.python }} on ${{ matrix.os }}
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
        python: ["3.11", "3.12", "3.13"]
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0 # the earlier releases, whose stores must still open
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
      - name: Install as a user would, and use every program
        run: python tests/smoke.py
      - name: Install what the tests need
        if: ${{ !cancelled() }}
        run: python -m pip install --editable ".[dev]"
      - name: Run the tests
        if: ${{ !cancelled() }}
        run: python -m pytest --numprocesses auto
        env:
          PYTHONUTF8: "1" # for the tests' own files; the smoke script has run without it
