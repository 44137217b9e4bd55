"""Runs the compiled JUnit suites with a built jar on another Spark. Nothing is recompiled."""

import os
import shutil
from pathlib import Path
from xml.etree import ElementTree

from project import JAR, JAR_3_5, ROOT, Maven, run

# A class, or some of its methods. These touch the most of Spark's internals in the least time.
SUITES = {
    "FunctionExamplesTest": [],
    "WindowPlanTest": [],
    "NeighbourTest": [],
    "SiblingWindowsTest": [],
    "RepeatablePartitionsTest": ["aRandomSplitPutsEachRowInOneHalf", "andWhenTheRowsGoOnToOneTask"],
    "RecomputedInputTest": ["soDoesOneOverALostCache", "theSizesOfLostMapOutputsAreGuessed"],
    "ShortcutsTest": [
        "decimalAveragesAndSumsAreSparks",
        "aRangeOfDaysFollowsTheClocks",
        "visitsAreFoundAndAggregatedOnce",
    ],
    "SplitKeyTest": ["aRangeHaloFollowsTheValues", "valuesFarAwayComeAsWitnesses"],
    "RewriteBuiltinsTest": [
        "rarerAggregatesAndTypes",
        "anOverflowHasSparksCondition",
        "sparksFunctionSeesTiesInTheOrderOfTheInput",
    ],
    "ShuffleFormatTest": ["sparkDeletesTheFiles"],
    "CorruptShuffleTest": ["aCorruptFileIsRecomputed"],
    "DistributedScanTest": ["aHotKeyIsFoundAndSplit", "aLargeGlobalWindowSplitsWithNoSetting"],
    "ComputedColumnsTest": ["expressionsRunInOneLoop", "aPreviewSeesTheKeys"],
    "PreviewTest": ["anAsOfJoinWithNoKeyNeedsOneShuffle"],
    "ParquetFormatsTest": [
        "everyTypeInRandomPages",
        "onlyOldTimesInTheOldCalendarAreLeftToSpark",
        "columnsAreMatchedAsSparkMatchesThem",
    ],
    "ParquetQueriesTest": ["partitionValuesMissingColumnsAndAMixOfReaders"],
    "AsOfBuiltinsTest": ["sparksNodeRunsAsOurs"],
    "HolisticFunctionsTest": ["percentilesOfEveryTypeHaveSparksBits", "listsAndSetsHoldEveryType"],
    "ReportTest": ["itFindsTheRunOfAQueryThatIsAnalysedAgain", "beforeAnActionItDescribesThePlan"],
    "NestedColumnsTest": ["expressionsReadThemInPlace"],
    "FilteredColumnsTest": [
        "eachExpressionSeesTheRowsThatItDoesInSpark",
        "everyTypePassesThroughAFilter",
    ],
}
# From 4.2, Spark compares shuffle checksums when it recomputes lost map output.
LOST_SHUFFLES = {
    "ClusterIT": [
        "aFetchFailureIsRecoveredFromWhenRowsComeBackInAnotherOrder",
        "aNondeterministicInputStillGivesConsistentTotals",
        "aUdfThatIsOnlyDeclaredNondeterministicRecoversFromALoss",
        "anInputThatChangesUndeclaredIsAnErrorAndNeverAWrongTotal",
    ],
}
# Every function once, our own shuffle writer, and a split key.
LINKS = {
    "FunctionExamplesTest": [],
    "ShuffleFormatTest": ["sparkDeletesTheFiles"],
    "DistributedScanTest": ["aHotKeyIsFoundAndSplit"],
}


def run_suites(maven: Maven, spark: str, suites: dict[str, list[str]], *options: str) -> str:
    """Returns the version of Java that the suites ran on."""
    built, profiles = (JAR_3_5, ["-Pspark-3.5"]) if spark.startswith("3.5.") else (JAR, [])
    reports = built.parent / "failsafe-reports"
    shutil.rmtree(reports, ignore_errors=True)
    patterns = [f"{name}#{'+'.join(methods) or '*'}" for name, methods in suites.items()]
    # This one is slow, and is about our own planning, which `mvn verify` has checked.
    patterns.append("!WindowPlanTest#aTallStack*")
    maven.run(
        *profiles,
        "--projects=spark-ext",
        "failsafe:integration-test",
        "failsafe:verify",
        f"-Dspark.version={spark}",
        f"-Dit.test={','.join(patterns)}",
        *options,
        cwd=ROOT,
    )

    for name, methods in suites.items():
        report = ElementTree.parse(reports / f"TEST-io.gpuscan.spark.{name}.xml")
        cases = report.iter("testcase")
        passed = {c.attrib["name"].split("(")[0] for c in cases if c.find("skipped") is None}
        assert passed
        assert passed >= set(methods)
    properties = {p.attrib["name"]: p.attrib["value"] for p in report.iter("property")}
    jars = [Path(entry) for entry in properties["surefire.test.class.path"].split(os.pathsep)]
    assert jars[1] == built, "The built jar must come straight after the test classes."
    sparks = [jar for jar in jars if "org/apache/spark/" in str(jar) and "-tests" not in jar.name]
    assert {jar.parent.name for jar in sparks} == {spark}
    return properties["java.specification.version"]


def on_java(version: str, folder: Path) -> str:
    """Installs a JDK, and returns the option that runs the tests on it.

    Maven stays on the machine's JDK, which has the certificates that its downloads may need.
    """
    options = ["--yes", "--override-channels", "--channel=conda-forge", "--prefix=./jdk"]
    run("micromamba", "create", *options, f"openjdk={version}", cwd=folder)
    return f"-Djvm={folder / 'jdk/lib/jvm/bin/java'}"
