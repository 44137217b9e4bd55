#!/usr/bin/env python3
"""Makes another form of one of the benchmark's tables, for the --data folder of benchmarks/run."""

import argparse
import importlib
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path


def rewrite(source: Path, target: Path) -> None:
    # PyArrow is needed only here, and has no types.
    parquet = importlib.import_module("pyarrow.parquet")
    parquet.write_table(parquet.read_table(source), target)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", type=Path, help="a folder of Parquet files")
    parser.add_argument("target", type=Path, help="a folder that does not exist yet")
    form = parser.add_mutually_exclusive_group(required=True)
    form.add_argument("--pyarrow", action="store_true", help="write each file again with PyArrow")
    form.add_argument("--times", type=int, help="link each file so many times")
    arguments = parser.parse_args()
    files = sorted(arguments.source.glob("*.parquet"))
    if not files or arguments.target.exists():
        parser.error("the source must hold Parquet files, and the target must not exist")
    if not arguments.pyarrow and arguments.times < 1:
        parser.error("--times must be at least 1")

    arguments.target.mkdir(parents=True)
    if arguments.pyarrow:
        with ThreadPoolExecutor() as pool:
            list(pool.map(rewrite, files, [arguments.target / file.name for file in files]))
    for copy in range(arguments.times or 0):
        for file in files:
            (arguments.target / f"{copy}-{file.name}").hardlink_to(file)
            # Hadoop checks a local file against these sums, which is part of the cost of reading.
            sums = file.with_name(f".{file.name}.crc")
            if sums.exists():
                (arguments.target / f".{copy}-{file.name}.crc").hardlink_to(sums)
    (arguments.target / "_SUCCESS").touch()


if __name__ == "__main__":
    main()
