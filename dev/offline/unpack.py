"""Unpacks whatever has arrived in dev/offline/packed into the host's temporary folder."""

import hashlib
import lzma
import os
import shutil
import sys
import tarfile
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from layout import BUILD, JAR, PACKED, Manifest

HOME = Path(tempfile.gettempdir(), f"gpuscan-offline-{os.getuid()}")
THIRD_PARTY = HOME / "third-party"
# The pieces of a file wait here for the rest, since a part may be gone when the next one comes.
PIECES = HOME / "pieces"


@dataclass(frozen=True)
class Installation:
    """A JRE, the third-party jars and one build of ours, ready to run."""

    manifest: Manifest
    build: Path

    @property
    def java_home(self) -> Path:
        return THIRD_PARTY / self.manifest.jre

    @property
    def jar(self) -> Path:
        return self.build / JAR

    @property
    def rapids(self) -> Path | None:
        return THIRD_PARTY / self.manifest.rapids if self.manifest.rapids else None

    def class_path(self, module: str, *folders: str) -> str:
        """Folders of the build, then our jar, then the module's dependencies."""
        jars = [THIRD_PARTY / name for name in self.manifest.class_paths[module]]
        return os.pathsep.join(map(str, [*(self.build / f for f in folders), self.jar, *jars]))


def unpack_parts() -> None:
    HOME.mkdir(mode=0o700, exist_ok=True)
    THIRD_PARTY.mkdir(exist_ok=True)
    PIECES.mkdir(exist_ok=True)
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        files = [*_join_pieces(), *PACKED.glob("runtime-*/*.xz")]
        list(pool.map(lambda file: _unpack(file, THIRD_PARTY / file.stem), files))


def install(with_rapids: bool = False) -> Installation:
    """Exits with the names of the parts that are still to come, if there are any."""
    unpack_parts()
    if not BUILD.exists():
        sys.exit("dev/offline/packed/build is missing. Make it with pack.py, and copy it here.")
    manifest = Manifest.read()
    needed = [name for name in manifest.parts if with_rapids or name != manifest.rapids]
    missing = {
        part
        for name in needed
        for piece, part in enumerate(manifest.parts[name], 1)
        if not (THIRD_PARTY / name).exists()
        and not (PIECES / f"{name}.xz.{piece}-of-{len(manifest.parts[name])}").exists()
    }
    if missing:
        sys.exit(f"Copy these parts of dev/offline/packed here too: {', '.join(sorted(missing))}.")
    archive = BUILD / "build.tar.gz"
    build = HOME / f"build-{hashlib.sha256(archive.read_bytes()).hexdigest()[:12]}"
    _unpack(archive, build)
    return Installation(manifest, build)


def _join_pieces() -> list[Path]:
    """Keeps the pieces that have arrived, and returns the files that they complete."""
    for piece in PACKED.glob("runtime-*/*.xz.*-of-*"):
        if not (THIRD_PARTY / Path(piece.stem).stem).exists():
            _write([piece], PIECES / piece.name)
    joined = []
    for first in PIECES.glob("*.1-of-*"):
        whole = first.with_suffix("")
        count = int(first.suffix.removeprefix(".1-of-"))
        pieces = [Path(f"{whole}.{number}-of-{count}") for number in range(1, count + 1)]
        if all(piece.exists() for piece in pieces) and not (THIRD_PARTY / whole.stem).exists():
            _write(pieces, whole)
            joined.append(whole)
    return joined


def _write(sources: list[Path], target: Path) -> None:
    """The target appears only when it holds all of the sources."""
    with tempfile.NamedTemporaryFile(dir=HOME, delete=False) as partial:
        for source in sources:
            partial.write(source.read_bytes())
    Path(partial.name).rename(target)


def _unpack(source: Path, target: Path) -> None:
    """The target appears only when it is whole, so an interrupted run leaves nothing to trust."""
    if target.exists():
        return
    with tempfile.TemporaryDirectory(dir=HOME) as scratch:
        partial = Path(scratch, target.name)
        if source.stem.endswith(".tar"):
            with tarfile.open(source, "r|*") as archive:
                archive.extractall(partial, filter="tar")
        else:
            with lzma.open(source) as packed, partial.open("wb") as unpacked:
                shutil.copyfileobj(packed, unpacked)
        try:
            partial.rename(target)
        except OSError:
            # Another command may have unpacked the same folder meanwhile.
            if not target.exists():
                raise
