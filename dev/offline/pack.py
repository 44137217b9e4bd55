#!/usr/bin/env python3
"""Packs the tests and benchmarks into dev/offline/packed, for a host with no Java or network."""

import argparse
import os
import shutil
import subprocess
import sys
import tarfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import shrink
from layout import BUILD, JAR, PACKED, ROOT, TESTED_MODULES, Manifest

PART_BYTES = 59 << 20
# The newest of our line of Spark that RAPIDS runs on.
RAPIDS_SPARK = "4.1.3"
OURS = [
    JAR,
    "shell/target/classes",
    "benchmarks/target/classes",
    *(f"{module}/target/test-classes" for module in TESTED_MODULES),
]


def maven(*arguments: str) -> None:
    if subprocess.run(["mvn", "--batch-mode", "--quiet", *arguments], cwd=ROOT).returncode != 0:
        sys.exit("dev/offline/pack.py: Maven failed.")


def build(options: list[str]) -> None:
    maven(
        "package",
        "dependency:build-classpath",
        "-DskipTests",
        "-Dmdep.outputFile=target/test-classpath.txt",
        # These come from spark-gpu-scan.jar.
        "-DexcludeGroupIds=io.gpuscan,net.java.dev.jna",
        *options,
    )


def class_path(listing: str) -> list[Path]:
    jars = map(Path, (ROOT / listing).read_text().strip().split(os.pathsep))
    return [jar for jar in jars if shrink.is_used(jar)]


def console_launcher(test_jars: list[Path]) -> Path:
    """JUnit's launcher, in the version of the platform that the tests were built with."""
    (version,) = {jar.parent.name for jar in test_jars if "junit-platform-commons" in jar.name}
    artifact = "junit-platform-console-standalone"
    jar = ROOT / f"target/{artifact}-{version}.jar"
    if not jar.exists():
        coordinates = f"-Dartifact=org.junit.platform:{artifact}:{version}"
        maven("--non-recursive", "dependency:copy", coordinates, f"-DoutputDirectory={jar.parent}")
    return jar


def extra_jar(name: str) -> Path:
    # benchmarks/pom.xml says why RAPIDS needs an older plugin.
    old_plugin = "org.apache.maven.plugins:maven-dependency-plugin:2.10"
    maven(
        "--projects=benchmarks", f"{old_plugin if name == 'rapids' else 'dependency'}:copy@{name}"
    )
    return max((ROOT / "benchmarks/target" / name).glob("*.jar"))


def write_parts(files: list[Path]) -> dict[str, list[str]]:
    """Fills folders of one size in turn, cutting a file where one ends. Returns each file's."""
    for old in PACKED.glob("runtime-*"):
        shutil.rmtree(old)
    parts: dict[str, list[str]] = {}
    start = 0
    for file in files:
        end = start + file.stat().st_size
        numbers = range(start // PART_BYTES, (end - 1) // PART_BYTES + 1)
        with file.open("rb") as source:
            for piece, number in enumerate(numbers, 1):
                folder = PACKED / f"runtime-{number + 1}"
                folder.mkdir(exist_ok=True)
                suffix = f".{piece}-of-{len(numbers)}" if len(numbers) > 1 else ""
                room = (number + 1) * PART_BYTES - start - source.tell()
                (folder / (file.name + suffix)).write_bytes(source.read(room))
                parts.setdefault(file.stem, []).append(folder.name)
        start = end
    return parts


def write_build(manifest: Manifest) -> None:
    BUILD.mkdir(parents=True, exist_ok=True)
    with tarfile.open(BUILD / "build.tar.gz", "w:gz", compresslevel=3) as archive:
        for path in OURS:
            archive.add(ROOT / path, path)
    manifest.write()


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__,
        epilog="Other options go to Maven, such as -o, -Dcuda=portable or -Dcuda.archs=90.",
    )
    parser.add_argument("--duckdb", action="store_true", help="add DuckDB, for the benchmarks")
    parser.add_argument("--comet", action="store_true", help="add Comet, for the benchmarks")
    parser.add_argument(
        "--rapids", action="store_true", help=f"add RAPIDS, and build for Spark {RAPIDS_SPARK}"
    )
    parser.add_argument(
        "--rapids-arch", type=int, metavar="N", help="keep only its kernels for sm_N, such as 90"
    )
    parser.add_argument("--no-build", action="store_true", help="pack the last packing's build")
    arguments, maven_options = parser.parse_known_args()
    if arguments.rapids:
        maven_options.append(f"-Dspark.version={RAPIDS_SPARK}")
    elif arguments.rapids_arch:
        parser.error("--rapids-arch needs --rapids.")
    if not arguments.no_build:
        build(maven_options)

    paths = {module: class_path(f"{module}/target/test-classpath.txt") for module in TESTED_MODULES}
    for jars in paths.values():
        jars.append(console_launcher(jars))
    paths["shell"] = class_path("shell/target/classpath.txt")
    paths["shell"] += [extra_jar(name) for name in ("duckdb", "comet") if getattr(arguments, name)]
    distinct = {jar.name: jar for jars in paths.values() for jar in jars}
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        rapids = (
            pool.submit(
                shrink.packed_rapids, extra_jar("rapids"), RAPIDS_SPARK, arguments.rapids_arch
            )
            if arguments.rapids
            else None
        )
        jre = pool.submit(shrink.packed_jre)
        packed = list(pool.map(shrink.packed_jar, distinct.values()))
    names = {module: [jar.name for jar in jars] for module, jars in paths.items()}
    # RAPIDS comes last, so that everything else can run before all of it has arrived.
    parts = write_parts([jre.result(), *packed, *([rapids.result()] if rapids else [])])
    write_build(Manifest(jre.result().stem, names, parts, rapids.result().stem if rapids else None))

    for folder in [*sorted(PACKED.glob("runtime-*")), BUILD]:
        size = sum(file.stat().st_size for file in folder.iterdir())
        print(f"{folder.relative_to(ROOT)}: {size / 2**20:.1f} MiB")


if __name__ == "__main__":
    main()
