"""The CUDA library of the release: what it needs of a host, and what it holds."""

import re
import sys
from pathlib import Path
from zipfile import ZipFile

import pytest
from project import LIBRARY, RELEASED_JARS, ROOT, run

TOOLS = ROOT / "native/target/toolchain/bin"
OPEN_DEVICE = """
import ctypes, sys
library = ctypes.CDLL(sys.argv[1])
library.gs_last_error.restype = ctypes.c_char_p
print(library.gs_device_open(0, ctypes.byref(ctypes.c_void_p())), library.gs_last_error().decode())
"""


@pytest.fixture(scope="module")
def library(tmp_path_factory: pytest.TempPathFactory) -> Path:
    with ZipFile(RELEASED_JARS[0]) as jar:
        return Path(jar.extract(LIBRARY, tmp_path_factory.mktemp("library")))


def inspect(tool: str, library: Path, *options: str) -> str:
    return run(TOOLS / f"x86_64-conda-linux-gnu-{tool}", *options, library, cwd=ROOT, LC_ALL="C")


def test_every_jar_has_the_same_one(library: Path) -> None:
    for path in RELEASED_JARS:
        with ZipFile(path) as jar:
            assert jar.read(LIBRARY) == library.read_bytes()


def test_it_needs_glibc_2_28_at_most(library: Path) -> None:
    needed = re.findall(r"Name: (\S+)", inspect("readelf", library, "--version-info"))

    assert all(re.fullmatch(r"GLIBC_[\d.]+", name) for name in needed), needed
    assert max(tuple(map(int, re.findall(r"\d+", name))) for name in needed) <= (2, 28)


def test_it_needs_no_library_but_glibc_and_has_no_search_path(library: Path) -> None:
    section = inspect("readelf", library, "--dynamic")
    needed = set(re.findall(r"\(NEEDED\).*\[(.+?)\.so", section))

    assert {"libc"} <= needed <= {"libc", "libm", "libdl", "librt", "libpthread", "ld-linux-x86-64"}
    assert "RPATH" not in section
    assert "RUNPATH" not in section


def test_it_exports_the_functions_of_the_headers_alone(library: Path) -> None:
    headers = "".join(file.read_text() for file in ROOT.glob("native/include/gpuscan/*.h"))
    listing = inspect("nm", library, "--dynamic", "--defined-only", "--portability")

    exported = {line.split()[0] for line in listing.splitlines()}
    assert "gs_device_open" in exported
    # Each struct that Java fills also has a function that describes its fields.
    layouts = {f"{struct}_layout" for struct in re.findall(r"^} (gs_\w+);", headers, re.MULTILINE)}
    declared = set(re.findall(r"^GS_API [^(]*\b(gs_\w+)\(", headers, re.MULTILINE))
    assert exported - layouts == declared


def test_every_source_has_code_for_every_card_and_ptx(library: Path) -> None:
    def count(option: str) -> dict[str, int]:
        listing = run(TOOLS / "cuobjdump", option, library, cwd=ROOT)
        found = re.findall(r"\.sm_(\d+)\.(?:cubin|ptx)", listing)
        return {arch: found.count(arch) for arch in found}

    sources = len(list(ROOT.glob("native/src/**/*.cu")))
    assert count("--list-elf") == dict.fromkeys(["70", "75", "80", "90", "100", "120"], sources)
    assert count("--list-ptx") == {"90": sources}


def test_it_does_not_name_the_folder_that_it_was_built_in(library: Path) -> None:
    assert bytes(ROOT / "native") not in library.read_bytes()


def test_an_old_driver_is_named_with_the_fix(library: Path, tmp_path: Path) -> None:
    (tmp_path / "driver.c").write_text("int cuDriverGetVersion(int* v) { *v = 11040; return 0; }")
    compiler = TOOLS / "x86_64-conda-linux-gnu-gcc"
    run(compiler, "-shared", "-fPIC", "-o", "libcuda.so.1", "driver.c", cwd=tmp_path)

    answer = run(sys.executable, "-c", OPEN_DEVICE, library, cwd=tmp_path, LD_LIBRARY_PATH=".")

    assert answer.strip() == (
        "2 the NVIDIA driver supports CUDA 11.4, and this build needs 12.0 or later; "
        "upgrade the driver to 525 or later"
    )
