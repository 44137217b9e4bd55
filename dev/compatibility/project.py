"""What the checks share: the paths of the checkout, and ways to run programs."""

import os
import subprocess
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
JAR = ROOT / "spark-ext/target/spark-gpu-scan.jar"
JAR_3_5 = ROOT / "spark-ext/target/spark-3.5/spark-gpu-scan-3.5_2.12.jar"
LIBRARY = "linux-x86-64/libgpuscan.so"
# What bin/release builds.
RELEASE = ROOT / "target/release"
RELEASED_JARS = [RELEASE / JAR.name, RELEASE / JAR_3_5.name]
REPOSITORY = RELEASE / "repository"
# Options for a short-lived JVM.
QUICK_START = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"


def run(*command: str | Path, cwd: Path, **environment: str) -> str:
    """Returns the standard output. Both streams are in the error of a command that fails."""
    result = subprocess.run(
        command, cwd=cwd, env=os.environ | environment, capture_output=True, text=True, timeout=1200
    )
    if result.returncode != 0:
        raise ChildProcessError(f"{command} failed:\n{result.stdout}\n{result.stderr}")
    return result.stdout


@dataclass(frozen=True)
class Maven:
    """Maven, with a local repository of its own."""

    repository: Path

    def run(self, *arguments: str, cwd: Path, **environment: str) -> None:
        options = ["--batch-mode", "--quiet", f"-Dmaven.repo.local={self.repository}"]
        run("mvn", *options, *arguments, cwd=cwd, MAVEN_OPTS=QUICK_START, **environment)

    def fetch(self, coordinates: str, folder: Path) -> Path:
        """Copies the jar of group:artifact:version into a folder."""
        options = [f"-Dartifact={coordinates}", f"-DoutputDirectory={folder}"]
        self.run("--non-recursive", "dependency:copy", *options, cwd=ROOT)
        _, artifact, version = coordinates.split(":")
        return folder / f"{artifact}-{version}.jar"
