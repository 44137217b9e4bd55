"""Runs one test class in a JVM of its own, as Maven would, and reads its report."""

import os
import re
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree

from layout import ROOT, TESTED_MODULES
from unpack import HOME, Installation

# These start clusters, or run many queries that their class files do not hold.
_SLOW = re.compile("IT$|Differential|Scrambled|Sparks")


@dataclass(frozen=True)
class Suite:
    module: str
    name: str


@dataclass(frozen=True)
class Outcome:
    suite: Suite
    seconds: float
    passed: int
    skipped: int
    failures: list[str]
    log: str


def suites(installation: Installation) -> list[Suite]:
    """Every test class, with those likely to take longest first: the known ones, then by size."""
    found = []
    for module in TESTED_MODULES:
        folder = installation.build / module / "target/test-classes"
        files = [*folder.rglob("*IT.class"), *folder.rglob("*Test.class")]
        for file in sorted(files, key=lambda f: (not _SLOW.search(f.stem), -f.stat().st_size)):
            if "$" not in file.name:
                found.append(
                    Suite(module, ".".join(file.relative_to(folder).with_suffix("").parts))
                )
    return found


@dataclass(frozen=True)
class Launcher:
    installation: Installation
    wrapper: list[str]
    jvm_options: list[str]
    junit_options: list[str]
    timeout_seconds: int

    def run(self, suite: Suite) -> Outcome:
        with tempfile.TemporaryDirectory(dir=HOME) as scratch:
            folder = _private_checkout(Path(scratch), suite.module)
            log = folder / "target/log"
            environment = {
                "JAVA_HOME": str(self.installation.java_home),
                "SPARK_HOME": str(folder / "target/spark-home"),
                "SPARK_SCALA_VERSION": "2.13",
                "SPARK_LOCAL_IP": "127.0.0.1",
                "LC_ALL": "C.UTF-8",
            }
            start = time.monotonic()
            with log.open("wb") as output:
                status = subprocess.call(
                    self._command(suite),
                    cwd=folder,
                    env=os.environ | environment,
                    stdin=subprocess.DEVNULL,
                    stdout=output,
                    stderr=subprocess.STDOUT,
                )
            seconds = time.monotonic() - start
            text = log.read_text(errors="replace")
            passed, skipped, failures = _read_reports(folder / "target/reports")
        if status != 0 and seconds >= self.timeout_seconds:
            failures.append(f"timed out after {self.timeout_seconds} s; the log has its threads")
        elif status != 0 and not failures:
            failures.append(f"ended with status {status}: {text.strip()[-400:]}")
        return Outcome(suite, seconds, passed, skipped, failures, text)

    def _command(self, suite: Suite) -> list[str]:
        # spark-ext's tests use TestEngine, from arrow-gpu's.
        modules = dict.fromkeys([suite.module, "arrow-gpu"])
        folders = [f"{module}/target/test-classes" for module in modules]
        return [
            # QUIT has a JVM print its threads. Both signals also reach its executors.
            *("timeout", "--signal=QUIT", "--kill-after=3", str(self.timeout_seconds)),
            *self.wrapper,
            str(self.installation.java_home / "bin/java"),
            *_maven_jvm_options(),
            "-XX:ParallelGCThreads=2",
            f"-Dgpuscan.jar={self.installation.jar}",
            *self.jvm_options,
            *("-cp", self.installation.class_path(suite.module, *folders)),
            *("org.junit.platform.console.ConsoleLauncher", "execute"),
            f"--select-class={suite.name}",
            "--include-classname=.*",
            "--exclude-engine=junit-vintage",
            "--reports-dir=target/reports",
            *("--details=summary", "--disable-banner", "--disable-ansi-colors"),
            *self.junit_options,
        ]


def _maven_jvm_options() -> list[str]:
    return ElementTree.parse(ROOT / "pom.xml").findtext(".//{*}test.jvm.flags", "").split()


def _private_checkout(root: Path, module: str) -> Path:
    """The module's folder in a checkout of links, with a target folder that no other JVM shares."""
    (root / module / "target").mkdir(parents=True)
    for entry in [*ROOT.iterdir(), *(ROOT / module).iterdir()]:
        link = root / entry.relative_to(ROOT)
        if not link.exists():
            link.symlink_to(entry)
    return root / module


def _read_reports(folder: Path) -> tuple[int, int, list[str]]:
    passed, skipped, failures = 0, 0, []
    for report in folder.glob("TEST-*.xml"):
        for case in ElementTree.parse(report).iter("testcase"):
            faults = [*case.findall("failure"), *case.findall("error")]
            if faults:
                message = " ".join(f"{faults[0].get('type')} {faults[0].get('message')}".split())
                failures.append(f"{case.get('name')}: {message[:400]}")
            elif case.find("skipped") is not None:
                skipped += 1
            else:
                passed += 1
    return passed, skipped, failures
