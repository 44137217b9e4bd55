"""The built jar in one session with Comet, Delta Lake and Iceberg: the JUnit suites Beside*."""

import shutil
from xml.etree import ElementTree

from project import ROOT, Maven

REPORTS = ROOT / "spark-ext/target/failsafe-reports"


def test_suites_beside_other_plugins(maven: Maven) -> None:
    shutil.rmtree(REPORTS, ignore_errors=True)

    goals = ["failsafe:integration-test", "failsafe:verify"]
    maven.run("--projects=spark-ext", "-Pother-plugins", *goals, cwd=ROOT)

    for suite in ["BesideComet", "BesideLakes"]:
        report = ElementTree.parse(REPORTS / f"TEST-io.gpuscan.spark.{suite}.xml")
        assert report.find("testcase") is not None
        assert report.find("testcase/skipped") is None
