#!/usr/bin/env bash
# Runs the tests. Arguments go to pytest.
set -euo pipefail
source "$(dirname "$0")/scripts/environment.sh"
ensure_environment test,gcp
cd "$root"
exec "$python" -m pytest --numprocesses auto --maxprocesses 4 --dist worksteal "$@"
