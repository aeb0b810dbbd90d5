#!/usr/bin/env bash
# Installs the last commit in three ways into a new environment in FOLDER, and runs each one's selftest from there.
set -euo pipefail
[ $# = 1 ] || { echo "usage: $0 FOLDER" >&2; exit 2; }
root=$(cd "$(dirname "$0")/.." && pwd)
mkdir -p "$1"
cd "$1"
rm -rf clone wheels
git clone -q "$root" clone
python3 -m venv environment
pip() { environment/bin/pip -q --disable-pip-version-check --no-cache-dir "$@"; }

# With the expected number of warnings that the kernels are not compiled.
try() {
    pip uninstall -y coppice-desktop
    pip install -c clone/constraints.txt "$1"
    environment/bin/coppice selftest | tee selftest.log
    [ "$(grep -c 'without a C compiler' selftest.log)" = "$2" ]
}

echo "From source, without a C compiler"
CC=false try ./clone 1
echo "From a wheel"
pip wheel --no-deps -w wheels ./clone
try wheels/*.whl 0
echo "From git"
try "git+file://$root" 0
echo "All three work."
