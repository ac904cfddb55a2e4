#!/usr/bin/env bash
# Runs the tests. Arguments go to pytest.
set -euo pipefail
source "$(dirname "$0")/scripts/environment.sh"
cd "$root"

# Each step of the set-up keeps at most one core busy, so they run side by side.
steps=()
if command -v java >/dev/null && command -v mvn >/dev/null; then ensure_flink_jars & steps+=($!); fi
ensure_environment test,aws,gcp,netqmpi
for kernels in engines qrisp; do "$python" scripts/warm_up.py "$kernels" & steps+=($!); done
if command -v java >/dev/null; then ensure_flink_distribution; fi
ensure_clifft_environment
ensure_report_schema
for step in "${steps[@]}"; do wait "$step"; done

exec "$python" -m pytest --numprocesses auto --maxprocesses 4 --dist worksteal "$@"
