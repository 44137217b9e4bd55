"""What packing and running agree on: where things are, and what a build needs."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PACKED = ROOT / "dev/offline/packed"
BUILD = PACKED / "build"
JAR = "spark-ext/target/spark-gpu-scan.jar"
TESTED_MODULES = ["spark-ext", "arrow-gpu"]


@dataclass(frozen=True)
class Manifest:
    """The third-party files of a build, by name.

    Each is packed as NAME.xz in one of the parts, or is cut into pieces in several, from
    NAME.xz.1-of-N to NAME.xz.N-of-N.
    """

    jre: str
    # The jars of each tested module, and those of the commands under "shell".
    class_paths: dict[str, list[str]]
    # The parts that hold each file.
    parts: dict[str, list[str]]
    # It is on no class path, since it comes through spark-submit.
    rapids: str | None

    @staticmethod
    def read() -> "Manifest":
        return Manifest(**json.loads((BUILD / "manifest.json").read_text()))

    def write(self) -> None:
        (BUILD / "manifest.json").write_text(json.dumps(asdict(self)))
