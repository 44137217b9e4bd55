"""Drops the kernels for other cards from a CUDA library, as NVIDIA's nvprune does for objects."""

import struct
from collections.abc import Iterator

_MAGIC = 0xBA55ED50
_MACHINE_CODE = 2


def keep_only(library: bytearray, arch: int) -> None:
    """Zeros take the place of what goes, so no address in the library changes."""
    position, end = _section(library, b".nv_fatbin")
    while position < end:
        # Each source file has a fat binary: this header, then an entry for each architecture.
        magic, _, header_size, size = struct.unpack_from("<IHHQ", library, position)
        if magic != _MAGIC:
            raise ValueError(f"The library has no fat binary at byte {position}.")
        start = position + header_size
        kept = b"".join(_machine_code(bytes(library[start : start + size]), arch))
        # Without machine code of its own, the card needs another's, or PTX to compile.
        if kept:
            struct.pack_into("<Q", library, position + 8, len(kept))
            library[start : start + size] = kept.ljust(size, b"\0")
        position = start + size


def _machine_code(entries: bytes, arch: int) -> Iterator[bytes]:
    position = 0
    while position < len(entries):
        kind, header_size, size, its_arch = struct.unpack_from("<H2xIQ12xI", entries, position)
        end = position + header_size + size
        if kind == _MACHINE_CODE and its_arch == arch:
            yield entries[position:end]
        position = end


def _section(elf: bytearray, name: bytes) -> tuple[int, int]:
    """Where a section of a 64-bit ELF file starts and ends."""
    table, entry_size, count, names_index = struct.unpack_from("<Q10xHHH", elf, 0x28)
    sections = [struct.unpack_from("<I20xQQ", elf, table + i * entry_size) for i in range(count)]
    names = sections[names_index][1]
    for name_offset, start, size in sections:
        if elf.startswith(name + b"\0", names + name_offset):
            return start, start + size
    raise ValueError(f"The library has no section {name.decode()}.")
