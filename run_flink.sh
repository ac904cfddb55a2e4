#!/usr/bin/env bash
# Runs the mutation pipeline on a local Flink cluster with parallelism 2. It needs Java and Maven.
set -euo pipefail
source "$(dirname "$0")/scripts/environment.sh"
for tool in java mvn; do
  if ! command -v "$tool" >/dev/null; then
    echo "error: $tool is not installed. Flink needs Java 17 and Maven." >&2
    exit 2
  fi
done
if [ -n "${QUANTUM_TRANSFORMS_PYTHON:-}" ]; then python=$QUANTUM_TRANSFORMS_PYTHON; else ensure_environment; fi

jar=$root/flink/target/job-server.jar
if [ ! "$jar" -nt "$root/flink/pom.xml" ]; then
  echo "Assembling Beam's Flink job server with Maven. This happens once." >&2
  mvn --batch-mode --quiet --file "$root/flink/pom.xml" clean package >&2
fi

export FLINK_CONF_DIR=$root/flink/conf
exec "$python" -m pipelines.mutation --runner=FlinkRunner '--flink_master=[local]' --parallelism=2 \
  --environment_type=LOOPBACK --flink_job_server_jar="$jar" "$@"
