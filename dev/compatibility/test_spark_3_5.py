"""The jar for Spark 3.5, on its first and latest versions."""

from pathlib import Path

from project import ROOT, Maven
from suites import LINKS, LOST_SHUFFLES, SUITES, on_java, run_suites

# Spark 3.5 has a build of its own, which `mvn verify` does not test. These reach all of its shim.
SHIM = {
    "SparksQuirksTest": [],
    "ReleasedSqlTest": [],
    "OtherThreadTest": [],
    "ArrayCasesTest": [],
    "ArrayBadInputTest": [],
    "ComputedKeysTest": ["aStructOrderSplitsAndSpills", "aLimitDropsRowsByTheseKeys"],
    "WindowCasesTest": ["integersOverflowExactlyWhereSparksDo"],
}


def test_suites_and_the_shim_of_spark_3_5(maven: Maven) -> None:
    run_suites(maven, "3.5.10", SUITES | LOST_SHUFFLES | SHIM)


def test_the_first_spark_3_5(maven: Maven) -> None:
    run_suites(maven, "3.5.0", LINKS)


def test_spark_3_5_on_java_21(maven: Maven, tmp_path: Path) -> None:
    assert run_suites(maven, "3.5.10", LINKS, on_java("21", tmp_path)) == "21"


def test_the_engines_on_the_arrow_of_spark_3_5(maven: Maven) -> None:
    options = ["-Pspark-3.5", "--projects=arrow-gpu", "-DfailIfNoTests"]
    maven.run(*options, "surefire:test", cwd=ROOT)
