"""Starts Spark with the built jar, as classic PySpark or as a client of a Spark Connect server."""

import socket
import subprocess
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path

import pytest
from pyspark.sql import SparkSession

JAR = Path(__file__).parents[2] / "spark-ext/target/spark-gpu-scan.jar"
EXTENSION = "io.gpuscan.spark.GpuScanExtensions"
MODES = ["classic", "connect"]

# These are kept from the garbage collector. PySpark's finaliser of a Connect session waits for
# threads that all sessions share, so it deadlocks if it runs inside a later session's gRPC call.
_connect_sessions: list[SparkSession] = []


def start(mode: str, extensions: str, folder: Path) -> AbstractContextManager[SparkSession]:
    settings = {
        "spark.master": "local[2]",
        "spark.jars": str(JAR),
        "spark.sql.extensions": extensions,
        "spark.driver.host": "127.0.0.1",
        "spark.driver.extraJavaOptions": "-XX:TieredStopAtLevel=1",
        "spark.ui.enabled": "false",
        "spark.sql.shuffle.partitions": "2",
        "spark.sql.warehouse.dir": str(folder),
    }
    if mode == "classic":
        return SparkSession.builder.config(map=settings).getOrCreate()
    return _connect(settings, folder)


@contextmanager
def _connect(settings: dict[str, str], folder: Path) -> Iterator[SparkSession]:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = [
        "spark-submit",
        "--class=org.apache.spark.sql.connect.service.SparkConnectServer",
        "--conf=spark.log.level=WARN",
        "--conf=spark.connect.grpc.binding.address=127.0.0.1",
        f"--conf=spark.connect.grpc.binding.port={port}",
        *(f"--conf={key}={value}" for key, value in settings.items()),
    ]
    with subprocess.Popen(command, cwd=folder) as server, pytest.MonkeyPatch.context() as patch:
        try:
            _await_port(server, port)
            # This variable sends pyspark.sql.functions to Connect, until the context restores it.
            patch.setenv("SPARK_CONNECT_MODE_ENABLED", "1")
            session = SparkSession.builder.remote(f"sc://127.0.0.1:{port}").create()
            _connect_sessions.append(session)
            yield session
            session.stop()
        finally:
            server.terminate()


def _await_port(server: subprocess.Popen[bytes], port: int) -> None:
    while server.poll() is None:
        with socket.socket() as client:
            if client.connect_ex(("127.0.0.1", port)) == 0:
                return
        time.sleep(0.2)
    pytest.fail(f"The Spark Connect server ended with status {server.returncode}.")
