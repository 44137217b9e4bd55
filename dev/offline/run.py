#!/usr/bin/env python3
"""Runs benchmarks/run, benchmarks/soak or bin/gpu-sql on what dev/offline/pack.py packed.

With no command, it only unpacks the parts that have arrived.
"""

import argparse
import os

from unpack import install, unpack_parts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("command", nargs=argparse.REMAINDER)
    command = parser.parse_args().command
    if not command:
        unpack_parts()
        return
    installation = install(with_rapids="--rapids" in command or "--pair" in command)
    if installation.rapids:
        os.environ["GPUSCAN_RAPIDS_JAR"] = str(installation.rapids)
    os.environ["JAVA_HOME"] = str(installation.java_home)
    os.environ["GPUSCAN_CLASSPATH"] = installation.class_path(
        "shell", "shell/target/classes", "benchmarks/target/classes"
    )
    os.execvp(command[0], command)


if __name__ == "__main__":
    main()
