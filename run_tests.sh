#!/usr/bin/env bash
# Runs the tests. Arguments go to pytest.
set -euo pipefail
source "$(dirname "$0")/scripts/environment.sh"
ensure_environment test,gcp,netqmpi
ensure_clifft_environment
ensure_report_schema
cd "$root"
exec "$python" -m pytest --numprocesses auto --maxprocesses 4 --dist worksteal "$@"
