name: Build

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

jobs:
  bundle:
    strategy:
      fail-fast: false
      matrix:
        include:
          # The oldest Ubuntu on offer, since a bundle needs a C library at least as new as its builder's.
          - os: ubuntu-22.04
            display: xvfb-run -a
          - os: windows-latest
          - os: macos-latest
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - name: Install a virtual display
        if: runner.os == 'Linux'
        run: sudo apt-get update && sudo apt-get install -y xvfb xauth
      - name: Build, self-test and pack
        run: ${{ matrix.display }} python scripts/run.py bundle
      - uses: actions/upload-artifact@v4
        with:
          name: Coppice-${{ runner.os }}
          path: dist/Coppice-*
          if-no-files-found: error
