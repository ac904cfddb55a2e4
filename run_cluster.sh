#!/usr/bin/env bash
# Starts a Flink cluster and an object store in network namespaces, and tries the pipelines on them.
# usage: ./run_cluster.sh [proof | cost [OPTIONS] | shell]
set -euo pipefail
source "$(dirname "$0")/scripts/environment.sh"
ensure_flink_jars
ensure_environment test,aws,gcp,netqmpi
ensure_flink_distribution
cd "$root"
exec "$python" -m flink "$@"
