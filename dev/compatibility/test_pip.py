"""The package, installed from the wheel or a git URL into an environment outside the checkout."""

import json
import shlex
import shutil
import sys
from itertools import accumulate
from pathlib import Path
from typing import Any
from zipfile import ZipFile

import pytest
from project import JAR, LIBRARY, QUICK_START, RELEASE, RELEASED_JARS, ROOT, run

OURS = "io.gpuscan.spark.GpuScanExtensions"
JOB = ROOT / "dev/compatibility/configured_job.py"
RUN_JOB = [
    JOB.name,
    "spark.master=local[2]",
    "spark.driver.host=127.0.0.1",
    "spark.ui.enabled=false",
    "spark.sql.shuffle.partitions=2",
]


def install(folder: Path, what: str | Path, pyspark: bool = True, **environment: str) -> Path:
    """Returns the Python of a new environment, which may see this one's PySpark and setuptools."""
    sharing = ["--system-site-packages"] if pyspark else []
    run(sys.executable, "-m", "venv", "--without-pip", *sharing, "venv", cwd=folder)
    python = folder / "venv/bin/python"
    options = ["--no-index", "--no-build-isolation", "--no-cache-dir"]
    pip = [sys.executable, "-m", "pip", f"--python={python}"]
    run(*pip, "install", *options, what, cwd=folder, **environment)
    return python


def wheel() -> Path:
    (path,) = RELEASE.glob("gpuscan-*-py3-none-any.whl")
    return path


@pytest.fixture(scope="module")
def python(tmp_path_factory: pytest.TempPathFactory) -> Path:
    return install(tmp_path_factory.mktemp("wheel"), wheel())


@pytest.fixture(autouse=True)
def only_what_is_installed(monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.delenv("PYTHONPATH", raising=False)
    monkeypatch.setenv("JAVA_TOOL_OPTIONS", QUICK_START)


def window(folder: Path, *command: str | Path, **environment: str) -> dict[str, Any]:
    """Runs the job, checks its answers and its plan, and returns its report."""
    shutil.copy(JOB, folder)
    output = run(*command, cwd=folder, **environment)
    report = json.loads(next(line for line in output.splitlines() if line.startswith("{")))

    assert report["totals"] == list(accumulate(range(100)))
    assert "PrefixScan" in report["plan"]
    assert not Path(report["package"]).is_relative_to(ROOT)
    return report


def users_jar(folder: Path) -> Path:
    with ZipFile(folder / "mine.jar", "w") as jar:
        jar.writestr("mine.txt", "")
    return folder / "mine.jar"


def test_the_wheel_holds_the_released_jars() -> None:
    with ZipFile(wheel()) as archive:
        held = {Path(n).name: archive.read(n) for n in archive.namelist() if n.endswith(".jar")}

    assert held == {jar.name: jar.read_bytes() for jar in RELEASED_JARS}


def test_a_session_keeps_the_builders_jars(python: Path, tmp_path: Path) -> None:
    report = window(tmp_path, python, *RUN_JOB, f"spark.jars={users_jar(tmp_path)}")

    assert report["jars"] == ["mine.jar", JAR.name]
    assert report["info"]["engine"] == "gpu" or "no NVIDIA driver" in report["info"]["problem"]


def test_pyspark_3_5_gets_its_own_jar(tmp_path: Path) -> None:
    channel = ["--override-channels", "--channel=conda-forge"]
    packages = ["python=3.10", "pyspark=3.5", "pip"]
    run("micromamba", "create", "--yes", *channel, "--prefix=./env", *packages, cwd=tmp_path)
    python = tmp_path / "env/bin/python"
    run(python, "-m", "pip", "install", "--no-index", wheel(), cwd=tmp_path)

    report = window(tmp_path, python, *RUN_JOB, PYSPARK_PYTHON=str(python))

    assert report["spark"].startswith("3.5.")
    assert report["jars"] == ["spark-gpu-scan-3.5_2.12.jar"]


def test_spark_submit_needs_no_flags_and_keeps_its_own(python: Path, tmp_path: Path) -> None:
    submit = ["spark-submit", f"--jars={users_jar(tmp_path)}", "--conf=spark.sql.extensions=a.B"]
    cluster = "spark.master=local-cluster[1, 1, 1024]"

    report = window(tmp_path, *submit, *RUN_JOB, cluster, PYSPARK_PYTHON=str(python))

    assert report["jars"][-2:] == ["mine.jar", JAR.name]
    assert report["extensions"] == ["a.B", OURS]


def test_the_jars_of_pyspark_submit_args_are_kept(python: Path, tmp_path: Path) -> None:
    flags = f"--jars {users_jar(tmp_path)} pyspark-shell"

    assert window(tmp_path, python, *RUN_JOB, PYSPARK_SUBMIT_ARGS=flags)["jars"] == [
        "mine.jar",
        JAR.name,
    ]


def configure(python: Path, folder: Path, builder: str, **environment: str) -> dict[str, str]:
    """The settings of a builder, given as Python, after ``configure``."""
    program = f"""
import json, gpuscan
from pyspark.sql import SparkSession
b = SparkSession.builder
print(json.dumps(gpuscan.configure({builder})._options))"""
    return json.loads(run(python, "-c", program, cwd=folder, **environment))


def test_the_defaults_file_is_kept_unless_the_builder_replaces_it(
    python: Path, tmp_path: Path
) -> None:
    (tmp_path / "spark-defaults.conf").write_text(
        "# spark.jars no.jar\nspark.jars  s3\\://b/a.jar,\\\n  b.jar\nspark.sql.extensions = a.B\n"
    )
    own = "b.config('spark.sql.extensions', 'c.D, e.F')"

    plain = configure(python, tmp_path, "b", SPARK_CONF_DIR=str(tmp_path))
    twice = configure(python, tmp_path, f"gpuscan.configure({own})", SPARK_CONF_DIR=str(tmp_path))

    assert plain["spark.sql.extensions"] == f"a.B,{OURS}"
    assert twice["spark.sql.extensions"] == f"c.D,e.F,{OURS}"
    assert plain["spark.jars"] == twice["spark.jars"]
    assert plain["spark.jars"].split(",")[:-1] == ["s3://b/a.jar", "b.jar"]


@pytest.mark.parametrize(
    "builder", ["b.remote('sc://127.0.0.1')", "b.config('spark.api.mode', 'connect')"]
)
def test_spark_connect_is_told_what_to_do(python: Path, tmp_path: Path, builder: str) -> None:
    with pytest.raises(ChildProcessError, match="Start the server with the flags"):
        configure(python, tmp_path, builder)


def test_a_running_session_is_told_to_stop_and_then_works(python: Path, tmp_path: Path) -> None:
    program = f"""
import runpy, sys, gpuscan, pytest
from pyspark.sql import SparkSession
spark = SparkSession.builder.config(map=dict(s.split("=", 1) for s in sys.argv[1:])).getOrCreate()
with pytest.raises(RuntimeError, match=r"already started.*spark.stop"):
    gpuscan.configure(SparkSession.builder)
spark.stop()
runpy.run_path("{JOB.name}")"""

    assert window(tmp_path, python, "-c", program, *RUN_JOB[1:])["extensions"] == [OURS]


def test_the_command_prints_the_jar_and_the_flags(python: Path, tmp_path: Path) -> None:
    jar, flags = run(python, "-m", "gpuscan", cwd=tmp_path).splitlines()

    assert Path(jar).read_bytes() == JAR.read_bytes()
    setting = f"spark.sql.extensions={OURS}"
    assert shlex.split(flags) == ["--jars", jar, "--py-files", jar, "--conf", setting]
    assert run(python, "-m", "gpuscan", "--flags", cwd=tmp_path) == f"{flags}\n"


def test_the_command_needs_no_pyspark(tmp_path: Path) -> None:
    command = [install(tmp_path, wheel(), pyspark=False), "-m", "gpuscan", "--jar"]

    assert run(*command, "--spark=4.0", cwd=tmp_path).endswith(f"/{JAR.name}\n")
    with pytest.raises(ChildProcessError, match="PySpark is not installed, so name the version"):
        run(*command, cwd=tmp_path)
    with pytest.raises(ChildProcessError, match=r"Spark 3\.5 and 4, and none for 3\.4\.1"):
        run(*command, "--spark=3.4.1", cwd=tmp_path)


@pytest.fixture(scope="module")
def git_url(tmp_path_factory: pytest.TempPathFactory) -> str:
    """A repository of the working tree, so that what is not yet committed is tested too."""
    folder = tmp_path_factory.mktemp("origin")
    run("git", "init", cwd=folder)
    git = ["git", f"--git-dir={folder / '.git'}", f"--work-tree={ROOT}"]
    run(*git, "add", "--all", cwd=ROOT)
    run(*git, "-c", "user.name=test", "-c", "user.email=", "commit", "--message=test", cwd=ROOT)
    return f"git+{folder.as_uri()}#subdirectory=python"


def test_a_git_url_builds_the_same_jars(git_url: str, tmp_path: Path) -> None:
    def entries(path: Path) -> list[tuple[object, ...]]:
        with ZipFile(path) as jar:
            ours = [e for e in jar.infolist() if not LIBRARY.startswith(e.filename)]
            return [(e.filename, e.date_time, e.external_attr, e.CRC) for e in ours]

    # Compiling CUDA again would take minutes.
    python = install(tmp_path, git_url, GPUSCAN_MAVEN_OPTIONS="-Dcuda=skip", TZ="Asia/Tokyo")
    report = window(tmp_path, python, *RUN_JOB)

    assert "this jar has no CUDA library" in report["info"]["problem"]
    for jar in RELEASED_JARS:
        assert entries(Path(report["package"]).parent / "jars" / jar.name) == entries(jar)


def test_without_maven_it_installs_the_functions_alone(git_url: str, tmp_path: Path) -> None:
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/git").symlink_to(shutil.which("git"))
    python = install(tmp_path, git_url, PATH=str(tmp_path / "bin"))

    with pytest.raises(ChildProcessError, match=r"does not hold spark-gpu-scan\.jar.*Maven"):
        configure(python, tmp_path, "b")
