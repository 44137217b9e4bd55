"""Users' projects, which depend on the installed artifacts from outside the checkout."""

import os
import shutil
from pathlib import Path

import pytest
from project import JAR, JAR_3_5, ROOT, Maven, run

SPARK_3_5 = ["-Dspark.version=3.5.10", "-Dscala.version=2.12"]
OPEN_CHANNELS = "--add-opens=java.base/sun.nio.ch=ALL-UNNAMED"


def resolve(maven: Maven, consumer: str, folder: Path, *properties: str) -> list[Path]:
    """Copies a project into a folder, and returns the class path that Maven gives it."""
    shutil.copytree(ROOT / "dev/compatibility/consumers" / consumer, folder, dirs_exist_ok=True)
    goal = "org.apache.maven.plugins:maven-dependency-plugin:3.8.1:build-classpath"
    maven.run(goal, "-Dmdep.outputFile=classpath.txt", *properties, cwd=folder)
    return [Path(jar) for jar in (folder / "classpath.txt").read_text().split(os.pathsep)]


def launch(folder: Path, jars: list[Path], *more_flags: str) -> str:
    flags = ["-XX:TieredStopAtLevel=1", "--add-opens=java.base/java.nio=ALL-UNNAMED", *more_flags]
    return run("java", *flags, "-cp", os.pathsep.join(map(str, jars)), "Main.java", cwd=folder)


def from_this_project(jars: list[Path]) -> set[str]:
    artifacts = [jar.parents[1] for jar in jars]
    return {path.name for path in artifacts if path.parent.name in ("gpuscan", "jna")}


def test_the_extension_is_one_dependency(maven: Maven, tmp_path: Path) -> None:
    jars = resolve(maven, "spark", tmp_path)

    assert from_this_project(jars) == {"spark-gpu-scan"}
    assert "[[1], [3], [6], [10]]" in launch(tmp_path, jars)


def test_the_arrow_api_needs_no_spark(maven: Maven, tmp_path: Path) -> None:
    jars = resolve(maven, "arrow", tmp_path)

    assert from_this_project(jars) == {"arrow-gpu", "gpuscan-native", "jna"}
    assert not [jar for jar in jars if jar.name.startswith(("spark-", "scala-"))]
    assert "[1, 3, 6, 10]" in launch(tmp_path, jars)


def test_spark_3_5_has_a_dependency_of_its_own(maven: Maven, tmp_path: Path) -> None:
    jars = resolve(maven, "spark", tmp_path, *SPARK_3_5, f"-Dextension={JAR_3_5.stem}")

    assert from_this_project(jars) == {JAR_3_5.stem}
    assert "[[1], [3], [6], [10]]" in launch(tmp_path, jars, OPEN_CHANNELS)


@pytest.mark.parametrize(
    ("spark", "wrong", "right"),
    [(SPARK_3_5, JAR, JAR_3_5), ([], JAR_3_5, JAR)],
    ids=["on Spark 3.5", "on Spark 4"],
)
def test_the_wrong_jar_names_the_right_one(
    maven: Maven, tmp_path: Path, spark: list[str], wrong: Path, right: Path
) -> None:
    jars = resolve(maven, "spark", tmp_path, *spark, f"-Dextension={wrong.stem}")
    line = (
        rf"IllegalStateException: {wrong.name} runs on .*, and this is Spark .* Use {right.name} "
    )

    with pytest.raises(ChildProcessError, match=line):
        launch(tmp_path, jars, OPEN_CHANNELS)
