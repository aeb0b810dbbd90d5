#!/usr/bin/env bash
# Runs the SQL tests in MariaDB and in local Spark, which are too heavy for CI. Further arguments go to pytest.
# It needs Debian's mariadb-server, Java 17, and the .venv that scripts/run.py makes.
# pyspark goes into an environment of its own, unless COPPICE_TEST_SPARK names a Python that has it.
set -euo pipefail
cd "$(dirname "$0")/.."

if [ -z "${COPPICE_TEST_SPARK:-}" ]; then
    folder=$(mktemp -d)
    trap 'rm -rf "$folder"' EXIT
    python3 -m venv "$folder"
    "$folder/bin/pip" install --quiet pyspark
    export COPPICE_TEST_SPARK=$folder/bin/python
fi
scripts/with-database.sh mariadb .venv/bin/python -m pytest tests/export/test_sql*.py tests/formula/test_agreement.py \
    -k "mariadb or spark" "$@"
