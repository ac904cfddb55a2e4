#!/usr/bin/env bash
# Runs a pipeline on a local Flink cluster with parallelism 2. It needs Java and Maven.
# usage: ./run_flink.sh [mutation|differential] [OPTIONS]
# The command moves itself into a network namespace, where no other machine can reach its ports.
set -euo pipefail
source "$(dirname "$0")/scripts/environment.sh"
ensure_flink_jars
if [ -n "${QUANTUM_TRANSFORMS_PYTHON:-}" ]; then python=$QUANTUM_TRANSFORMS_PYTHON; else ensure_environment; fi

pipeline=mutation
case "${1:-}" in mutation | differential) pipeline=$1 && shift ;; esac

export FLINK_CONF_DIR=$root/flink/conf
exec "$python" -m "pipelines.$pipeline" --runner=FlinkRunner '--flink_master=[local]' \
  --flink_job_server_jar="$root/flink/target/job-server.jar" \
  --parallelism=2 --environment_type=LOOPBACK "$@"
