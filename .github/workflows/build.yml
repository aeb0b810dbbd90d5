name: Build

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

jobs:
  build:
    name: ${{ matrix.task }} on ${{ matrix.os }}
    strategy:
      fail-fast: false
      matrix:
        task: [test, bundle]
        # The oldest Ubuntu that is not retiring, since a bundle needs a C library at least as new as its builder's.
        # The pinned Qt needs macOS 14 or later.
        os: [ubuntu-24.04, windows-latest, macos-latest]
        include:
          - os: ubuntu-24.04
            display: xvfb-run -a
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - name: Install a virtual display
        if: runner.os == 'Linux'
        run: sudo apt-get update && sudo apt-get install -y xvfb xauth
      - name: Run the tests
        if: matrix.task == 'test'
        run: python scripts/run.py test
        env:
          PYTHONUTF8: "1" # the tests read their own files as UTF-8
      - name: Build, self-test and pack
        if: matrix.task == 'bundle'
        run: ${{ matrix.display }} python scripts/run.py bundle
      - uses: actions/upload-artifact@v7
        if: matrix.task == 'bundle'
        with:
          name: Coppice-${{ runner.os }}
          path: dist/Coppice-*
          if-no-files-found: error
