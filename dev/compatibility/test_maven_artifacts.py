"""The Maven repository of the release."""

import hashlib
from pathlib import Path
from xml.etree import ElementTree
from zipfile import ZipFile

import pytest
from project import RELEASED_JARS, REPOSITORY, ROOT

# A file of each artifact's sources, and one of its documentation.
FUNCTIONS = ("io/gpuscan/sql/GpuFunctions.java", "io/gpuscan/sql/GpuFunctions.html")
ARTIFACTS = {
    "spark-gpu-scan": FUNCTIONS,
    "spark-gpu-scan-3.5_2.12": FUNCTIONS,
    "gpuscan-sql-functions": FUNCTIONS,
    "arrow-gpu": ("io/gpuscan/arrow/TensorSession.java", "io/gpuscan/arrow/TensorSession.html"),
    "gpuscan-native": ("src/runtime/runtime.cu", "gpuscan/runtime.h"),
}


def file_of(artifact: str, ending: str) -> Path:
    (path,) = REPOSITORY.glob(f"io/gpuscan/{artifact}/*/*[0-9]{ending}")
    assert Path(f"{path}.sha1").read_text() == hashlib.sha1(path.read_bytes()).hexdigest()
    return path


def test_it_holds_these_artifacts_alone() -> None:
    found = {folder.name for folder in REPOSITORY.glob("io/gpuscan/*")}

    assert found == {*ARTIFACTS, "gpuscan-parent"}


def test_it_holds_the_shaded_jars() -> None:
    for jar in RELEASED_JARS:
        assert file_of(jar.stem, ".jar").read_bytes() == jar.read_bytes()


@pytest.mark.parametrize("artifact", ARTIFACTS)
def test_each_has_sources_and_documentation(artifact: str) -> None:
    source, page = ARTIFACTS[artifact]

    with ZipFile(file_of(artifact, "-sources.jar")) as jar:
        assert source in jar.namelist()
    with ZipFile(file_of(artifact, "-javadoc.jar")) as jar:
        assert page in jar.namelist()
        assert not [name for name in jar.namelist() if "/internal/" in name]


@pytest.mark.parametrize("artifact", ARTIFACTS)
def test_each_is_named_described_and_licensed(artifact: str) -> None:
    pom = ElementTree.parse(file_of(artifact, ".pom"))
    parent = ElementTree.parse(file_of(pom.findtext("{*}parent/{*}artifactId", ""), ".pom"))

    assert pom.findtext("{*}name")
    assert pom.findtext("{*}description")
    assert parent.findtext("{*}licenses/{*}license/{*}name") == "Apache-2.0"
    with ZipFile(file_of(artifact, ".jar")) as jar:
        assert jar.read("META-INF/LICENSE") == (ROOT / "LICENSE").read_bytes()
        assert jar.read("META-INF/NOTICE") == (ROOT / "NOTICE").read_bytes()
