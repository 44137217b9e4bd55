"""The jar for Spark 4, on the versions that `mvn verify` does not cover."""

from pathlib import Path

from project import Maven
from suites import LINKS, LOST_SHUFFLES, SUITES, on_java, run_suites


def test_spark_4_0(maven: Maven) -> None:
    run_suites(maven, "4.0.5", SUITES)


# `mvn verify` covers 4.1.4. The union of 4.1.2 claims a partitioning that its batches lack.
def test_unions_on_spark_4_1_2(maven: Maven) -> None:
    unions = {
        "NeighbourTest": [
            "equalWindowsShareOneShuffle",
            "aMetricObservedBelowEqualWindowsCountsEveryRow",
            "windowsThatDifferInAnyWayShareNothing",
        ],
        "WindowPlanTest": ["aUnionOfWindowsKeepsEachKeyTogether"],
    }
    run_suites(maven, "4.1.2", LINKS | unions)


# The versions on either side run these classes whole.
def test_the_shorter_suites_on_spark_4_2(maven: Maven) -> None:
    long = {"WindowPlanTest", "NeighbourTest"}
    suites = {name: methods for name, methods in SUITES.items() if name not in long}
    run_suites(maven, "4.2.1", suites | LOST_SHUFFLES)


def test_spark_4_3_on_java_25(maven: Maven, tmp_path: Path) -> None:
    assert run_suites(maven, "4.3.0", SUITES | LOST_SHUFFLES, on_java("25", tmp_path)) == "25"
