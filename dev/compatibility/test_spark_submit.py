"""The jar on PySpark's own distribution of Spark, from a folder outside the checkout."""

import json
import re
import shutil
from itertools import accumulate
from pathlib import Path
from typing import Any
from zipfile import ZipFile

import pytest
from project import JAR, LIBRARY, QUICK_START, REPOSITORY, ROOT, Maven, run

OURS = "io.gpuscan.spark.GpuScanExtensions"
ICEBERG = "org.apache.iceberg.spark.extensions.IcebergSparkSessionExtensions"


def submit(folder: Path, settings: dict[str, str], *flags: str) -> dict[str, Any]:
    """Runs the job, checks its answers and its plan, and returns its report."""
    shutil.copy(JAR, folder)
    shutil.copy(ROOT / "dev/compatibility/job.py", folder)
    settings = {
        "spark.master": "local[2]",
        "spark.sql.extensions": OURS,
        "spark.driver.host": "127.0.0.1",
        "spark.driver.extraJavaOptions": QUICK_START,
        "spark.executor.extraJavaOptions": QUICK_START,
        "spark.ui.enabled": "false",
        "spark.sql.shuffle.partitions": "4",
    } | settings
    options = [f"--conf={key}={value}" for key, value in settings.items()]
    files = [f"--jars={settings.get('spark.jars', JAR.name)}", f"--py-files={JAR.name}"]
    output = run("spark-submit", *(flags or files), *options, "job.py", cwd=folder)
    report = json.loads(next(line for line in output.splitlines() if line.startswith("{")))

    assert report["totals"] == list(accumulate(range(1000)))
    assert report["doubled"] == list(range(0, 2000, 2))
    assert "PrefixScan" in report["plan"]
    assert re.search(r"spark-gpu-scan[^/]*\.jar/gpuscan/", report["package"])
    return report


def assert_cuda_answered(info: dict[str, str]) -> None:
    """This refusal comes from the CUDA library, so it too shows that JNA loaded and called it."""
    assert info["engine"] == "gpu" or "no NVIDIA driver is installed" in info["problem"]


def test_separate_executors_get_everything_from_the_jar(tmp_path: Path) -> None:
    report = submit(tmp_path, {"spark.master": "local-cluster[2, 1, 1024]"})

    assert "CoarseGrainedExecutorBackend" in report["process"]
    assert_cuda_answered(report["info"])


def test_packages_takes_it_from_a_maven_repository(tmp_path: Path) -> None:
    # With these settings Ivy looks nowhere else.
    (tmp_path / "ivy.xml").write_text(
        f"""<ivysettings><settings defaultResolver="release"/><resolvers>
        <ibiblio name="release" m2compatible="true" root="{REPOSITORY.as_uri()}"/>
        </resolvers></ivysettings>"""
    )
    ivy = {"spark.jars.ivySettings": str(tmp_path / "ivy.xml"), "spark.jars.ivy": str(tmp_path)}

    report = submit(tmp_path, ivy, "--packages=io.gpuscan:spark-gpu-scan:0.1.0")

    assert [jar.read_bytes() for jar in tmp_path.glob("jars/*")] == [JAR.read_bytes()]
    assert_cuda_answered(report["info"])


@pytest.mark.parametrize("ours_first", [True, False], ids=["ours first", "ours last"])
def test_it_works_beside_another_jna_and_another_extension(
    maven: Maven, tmp_path: Path, ours_first: bool
) -> None:
    jna = maven.fetch("net.java.dev.jna:jna:4.5.2", tmp_path)
    iceberg = maven.fetch("org.apache.iceberg:iceberg-spark-runtime-4.1_2.13:1.11.0", tmp_path)
    order = 1 if ours_first else -1

    report = submit(
        tmp_path,
        {
            "spark.jars": ",".join([JAR.name, iceberg.name, jna.name][::order]),
            "spark.sql.extensions": ",".join([OURS, ICEBERG][::order]),
            "spark.sql.catalog.lake": "org.apache.iceberg.spark.SparkCatalog",
            "spark.sql.catalog.lake.type": "hadoop",
            "spark.sql.catalog.lake.warehouse": str(tmp_path / "lake"),
        },
    )

    assert (JAR.name if ours_first else jna.name) in report["jna"]
    assert "BatchScan lake.numbers" in report["plan"]
    assert_cuda_answered(report["info"])


def test_the_cpu_engine_runs_when_the_cuda_library_is_damaged(tmp_path: Path) -> None:
    damaged = tmp_path / "first/linux-x86-64/libgpuscan.so"
    damaged.parent.mkdir(parents=True)
    damaged.write_text("not a library")

    info = submit(tmp_path, {"spark.driver.extraClassPath": str(tmp_path / "first")})["info"]

    assert info["engine"] == "cpu"
    assert "the CUDA library did not load" in info["problem"]


def test_an_old_glibc_is_named_with_the_fix(tmp_path: Path) -> None:
    with ZipFile(JAR) as jar:
        library = Path(jar.extract(LIBRARY, tmp_path / "first"))
    library.write_bytes(library.read_bytes().replace(b"GLIBC_2.17\0", b"GLIBC_9.17\0"))

    info = submit(tmp_path, {"spark.driver.extraClassPath": str(tmp_path / "first")})["info"]

    assert info["engine"] == "cpu"
    assert re.search(r"needs glibc 9\.17, .* is older; use the jar of bin/release", info["problem"])


def test_the_cpu_engine_runs_when_jna_cannot_unpack_itself(tmp_path: Path) -> None:
    options = f"{QUICK_START} -Djna.nosys=true -Djna.tmpdir={tmp_path / 'job.py/jna'}"

    info = submit(tmp_path, {"spark.driver.extraJavaOptions": options})["info"]

    assert info["engine"] == "cpu"
    assert "the CUDA library did not load" in info["problem"]
