#!/usr/bin/env bash
# Runs the mutation pipeline on this machine: the demo, or whatever the arguments ask for.
set -euo pipefail
source "$(dirname "$0")/scripts/environment.sh"
ensure_environment
exec "$python" -m pipelines.mutation "$@"
