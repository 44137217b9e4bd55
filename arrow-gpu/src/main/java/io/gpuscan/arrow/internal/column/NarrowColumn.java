package io.gpuscan.arrow.internal.column;

import io.gpuscan.arrow.internal.runtime.Buffer;
import io.gpuscan.arrow.internal.runtime.CudaLibrary;
import io.gpuscan.arrow.internal.runtime.CudaStream;
import io.gpuscan.arrow.internal.runtime.Struct;
import java.util.ArrayList;
import java.util.List;

/** Says where a column lies in a block of narrowed numbers, for a GPU to widen it. */
public final class NarrowColumn {
  public static final int NO_NULLS = -1;

  /**
   * Where one column lies in one payload, as in a {@code gs_run} of {@code gpuscan/window.h}. The
   * offsets count from the start of the payload.
   */
  public record Run(int column, int word, int nulls, int values, int width, long base, Text text) {}

  /**
   * The text of a run of strings: where their shared prefix starts, with their tails after it, and
   * their total length once they are unpacked.
   */
  public record Text(int place, int prefixBytes, long bytes) {
    public static final Text NONE = new Text(0, 0, 0);
  }

  /** A run with its place in the column and in the block. */
  private record Placed(Run run, int firstRow, int rows, long position, long firstByte) {
    long nulls() {
      return run.nulls == NO_NULLS ? NO_NULLS : position + run.nulls;
    }
  }

  private final ColumnType type;
  private final List<Placed> runs;
  private long textBytes;
  private boolean nullable;

  public NarrowColumn(ColumnType type, int payloads) {
    this.type = type;
    runs = new ArrayList<>(payloads * (type == ColumnType.INT128 ? 2 : 1));
  }

  /**
   * Adds one payload's part of the column: {@code rows} rows from {@code firstRow}. The payload
   * starts at {@code position} in the block.
   */
  public void add(Run run, int firstRow, int rows, long position) {
    runs.add(new Placed(run, firstRow, rows, position, textBytes));
    textBytes += run.text.bytes;
    nullable |= run.nulls != NO_NULLS;
  }

  /**
   * Unpacks the column from a block in device memory. Call it once, when the runs cover every row.
   */
  public Column widen(CudaStream stream, long block, int rows) {
    Column column = Column.allocate(stream, type, rows, nullable, textBytes);
    if (nullable) {
      stream.fill(column.validity(), (rows + 7L) / 8, (byte) -1);
    }
    long[] words = Kernel.RUN.ofAll(runs);
    try (Buffer table = stream.allocate(8L * words.length)) {
      stream.write(words, table.address());
      CudaLibrary.check(
          Kernel.gs_widen_column(
              stream.handle(), block, table.address(), runs.size(), column.struct()));
    }
    return column;
  }

  /** A class of its own, so that the CUDA library is loaded only when a GPU widens a column. */
  private static final class Kernel {
    static final Struct<Placed> RUN =
        Struct.<Placed>named("gs_run")
            .word("first_row", Placed::firstRow)
            .word("rows", Placed::rows)
            .word("nulls", Placed::nulls)
            .word("values", placed -> placed.position + placed.run.values)
            .word("width", placed -> placed.run.width)
            .word("base", placed -> placed.run.base)
            .word("word", placed -> placed.run.word)
            .word("text", placed -> placed.position + placed.run.text.place)
            .word("prefix_bytes", placed -> placed.run.text.prefixBytes)
            .word("first_byte", Placed::firstByte)
            .checked();

    static {
      WindowLibrary.bind(Kernel.class);
    }

    static native int gs_widen_column(
        long stream, long packed, long runs, long runCount, long[] to);
  }
}
