#!/usr/bin/env bash
# Runs the tests. Arguments go to pytest.
set -euo pipefail
source "$(dirname "$0")/scripts/environment.sh"
ensure_environment test,aws,gcp,netqmpi
ensure_clifft_environment
ensure_report_schema
if command -v java >/dev/null && command -v mvn >/dev/null; then
  ensure_flink_jars
  ensure_flink_distribution
fi
cd "$root"
exec "$python" -m pytest --numprocesses auto --maxprocesses 4 --dist worksteal "$@"
