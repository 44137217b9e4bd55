"""What the jars hold."""

import re
from pathlib import Path
from zipfile import ZipFile

import pytest
from project import JAR, JAR_3_5, LIBRARY, RELEASED_JARS, ROOT

each_jar = pytest.mark.parametrize("path", RELEASED_JARS, ids=lambda path: path.name)


def test_the_manual_names_the_scala_versions() -> None:
    new, old = re.findall(r"<scala.binary.version>([\d.]+)", (ROOT / "pom.xml").read_text())

    assert re.search(rf"\| Scala \| {new},.* {old} on", (ROOT / "docs/deployment.md").read_text())


def test_the_build_leaves_the_released_jars_in_place() -> None:
    for built, jar in zip([JAR, JAR_3_5], RELEASED_JARS, strict=True):
        assert built.read_bytes() == jar.read_bytes()


@each_jar
def test_it_is_at_most_30_mib(path: Path) -> None:
    assert path.stat().st_size <= 30 << 20


@each_jar
def test_it_bundles_only_what_the_notice_covers(path: Path) -> None:
    folders = ("META-INF/", "io/gpuscan/", "gpuscan/", "com/sun/jna/")
    with ZipFile(path) as jar:
        files = [entry.filename for entry in jar.infolist() if not entry.is_dir()]

    assert [name for name in files if not name.startswith(folders)] == [LIBRARY]
