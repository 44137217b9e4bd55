# shellcheck shell=bash
# Sourced by benchmarks/run and benchmarks/soak.
# shellcheck source=bin/launch.sh
source "$(dirname "${BASH_SOURCE[0]}")/../bin/launch.sh"
export SPARK_LOCAL_IP=127.0.0.1
heap_percent=${heap_percent:-45}
JAVA_OPTS=${JAVA_OPTS:--XX:InitialRAMPercentage=$heap_percent -XX:MaxRAMPercentage=$heap_percent -XX:+UseParallelGC}
# RAPIDS leaves timestamps to Spark unless the JVM's zone is UTC.
JAVA_OPTS+=" -Duser.timezone=UTC"
