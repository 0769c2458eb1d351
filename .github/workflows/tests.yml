name: tests

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  tests:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, ubuntu-24.04-arm, windows-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
          cache: pip
          cache-dependency-path: constraints.txt
      - name: Install PyTorch without CUDA
        if: runner.os == 'Linux'
        run: pip install --no-deps -c constraints.txt --index-url https://download.pytorch.org/whl/cpu torch
      - run: pip install -c constraints.txt ".[dev]"
      - run: ruff check .
      - run: ruff format --check .
      - run: mypy
      - run: pytest
      - name: Play, step, train and rate, outside the checkout
        working-directory: ${{ runner.temp }}
        run: python "${{ github.workspace }}/.ci/job.py"
