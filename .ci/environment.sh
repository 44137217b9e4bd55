# shellcheck shell=bash
# Sourced from the repository root: puts the Python environment first on PATH.
# It is created if it is missing, or if its package lists have changed.

lists=(notebooks/environment.yml .ci/environment.yml)
if ! cat "${lists[@]}" | cmp --silent - target/python/created-from; then
  micromamba create --yes --quiet --prefix "$PWD/target/python" "${lists[@]/#/--file=}"
  cat "${lists[@]}" >target/python/created-from
fi
export PATH=$PWD/target/python/bin:$PATH
export SPARK_LOCAL_IP=127.0.0.1
# The checks run on the environment's own Spark.
unset SPARK_HOME
