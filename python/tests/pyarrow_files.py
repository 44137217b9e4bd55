"""Seeded Parquet files from PyArrow. Run it with a folder to write them all there, for a GPU."""

import random
import sys
from collections.abc import Callable
from decimal import Decimal
from functools import partial
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq


def integers(kind: pa.DataType) -> tuple[pa.DataType, Callable[[random.Random], int]]:
    bits = kind.bit_width
    low = -(2 ** (bits - 1)) if pa.types.is_signed_integer(kind) else 0
    high = low + 2**bits - 1
    return kind, lambda draw: draw.choice([low, high, draw.randint(low, high)])


def decimals(digits: int) -> tuple[pa.DataType, Callable[[random.Random], Decimal]]:
    most = 10**digits - 1
    return pa.decimal128(digits, 2), lambda draw: Decimal(f"{draw.randint(-most, most)}e-2")


COLUMNS = [
    *(integers(pa.type_for_alias(f"{u}int{bits}")) for u in ("", "u") for bits in (8, 16, 32, 64)),
    *map(decimals, (4, 9, 12, 18, 19, 38)),
    (pa.bool_(), lambda draw: draw.random() < 0.9),
    (pa.float32(), lambda draw: draw.choice([-0.0, float("nan"), draw.random()])),
    (pa.float64(), lambda draw: draw.choice([float("-inf"), draw.random()])),
    (pa.date32(), lambda draw: draw.randint(-20000, 40000)),
    (pa.timestamp("ms", "UTC"), lambda draw: draw.randint(-(10**12), 10**13)),
    (pa.timestamp("us", "UTC"), lambda draw: draw.randint(-(10**15), 10**16)),
    (pa.timestamp("ms"), lambda draw: draw.randint(-(10**12), 10**13)),
    (pa.string(), lambda draw: "é" * draw.randint(0, 40) + str(draw.randint(0, 9))),
    (pa.binary(), lambda draw: draw.randbytes(draw.randint(0, 3))),
    (pa.binary(5), lambda draw: draw.randbytes(5)),
]


def every_type(seed: int, file: Path) -> None:
    draw = random.Random(seed)
    rows = draw.randint(1, 1500)
    fields, columns = [], []
    for kind, value in COLUMNS:
        nulls = draw.choice([0, 0, 0.02, 0.5, 1])
        fields.append(pa.field(f"c{len(fields)}", kind, nullable=nulls > 0 or draw.random() < 0.5))
        values = [None if draw.random() < nulls else value(draw) for _ in range(rows)]
        columns.append(pa.array(values, kind))
    pq.write_table(
        pa.table(columns, schema=pa.schema(fields)),
        file,
        data_page_version=["1.0", "2.0"][seed % 2],
        use_dictionary=seed % 4 < 2,
        compression=["snappy", "zstd", "snappy", "none", "lz4"][seed % 5],
        use_deprecated_int96_timestamps=seed % 3 == 0,
        store_decimal_as_integer=seed % 3 == 1,
        dictionary_pagesize_limit=draw.choice([200, 1 << 20]),
        data_page_size=draw.choice([100, 2000, 1 << 20]),
        write_batch_size=draw.choice([7, 64, 1024]),
        row_group_size=draw.choice([333, 1 << 20]),
    )


def bodies_left_uncompressed(file: Path) -> None:
    """A version 2 page says so if its codec would have made it longer."""
    draw = random.Random(1)
    table = pa.table({"x": [draw.getrandbits(63) for _ in range(3000)]})
    pq.write_table(table, file, data_page_version="2.0", use_dictionary=False)


def an_empty_row_group(file: Path) -> None:
    table = pa.table({"x": [1, 2, None], "s": ["a", None, ""]})
    with pq.ParquetWriter(file, table.schema) as writer:
        for rows in (3, 0, 3):
            writer.write_table(table.slice(0, rows))


WRITERS: dict[str, Callable[[Path], None]] = {
    **{f"every_type_{seed}": partial(every_type, seed) for seed in range(12)},
    "bodies_left_uncompressed": bodies_left_uncompressed,
    "an_empty_row_group": an_empty_row_group,
}

if __name__ == "__main__":
    Path(sys.argv[1]).mkdir(parents=True, exist_ok=True)
    for name, write in WRITERS.items():
        write(Path(sys.argv[1], f"{name}.parquet"))
