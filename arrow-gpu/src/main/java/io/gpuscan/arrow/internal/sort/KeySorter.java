package io.gpuscan.arrow.internal.sort;

import io.gpuscan.arrow.internal.column.Column;
import io.gpuscan.arrow.internal.column.ColumnType;
import io.gpuscan.arrow.internal.column.Table;
import io.gpuscan.arrow.internal.column.Workspace;
import io.gpuscan.arrow.internal.runtime.Buffer;
import io.gpuscan.arrow.internal.runtime.CpuEngine;
import io.gpuscan.arrow.internal.runtime.EngineStream;
import io.gpuscan.arrow.internal.sort.SortWord.Role;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;

/**
 * Sorts rows by their window keys. It packs only the bits that vary into as few 64-bit words as it
 * can, and sorts stably by each word.
 */
public final class KeySorter {
  /** The most rows in one sort. */
  public static final int MAX_ROWS = 1 << 30;

  private record Part(KeyField field, Role role) {}

  private final EngineStream stream;
  private final SortKernels kernels;
  private final int rows;
  private final Map<Integer, Column> columns;
  private final Workspace scratch;
  private final List<Part> parts = new ArrayList<>();

  private KeySorter(
      EngineStream stream,
      SortKernels kernels,
      int rows,
      Map<Integer, Column> columns,
      Workspace scratch) {
    this.stream = stream;
    this.kernels = kernels;
    this.rows = rows;
    this.columns = columns;
    this.scratch = scratch;
  }

  /**
   * Sorts columns that are in engine memory.
   *
   * @param wanted the columns to put in order
   * @param results engine memory for them
   */
  public static SortedRows sort(
      Map<Integer, Column> columns,
      int rows,
      WindowKeys keys,
      BitSet wanted,
      EngineStream stream,
      Workspace results) {
    return sort(columns, rows, keys, wanted, 0, stream, results);
  }

  /** Sorts a small table on the CPU. */
  public static Table sort(Table table, List<SortKey> keys, Workspace results) {
    BitSet all = new BitSet();
    all.set(0, table.columns().size());
    try (EngineStream stream = CpuEngine.get().openStream(Long.MAX_VALUE)) {
      WindowKeys order = new WindowKeys(List.of(), keys, List.of());
      SortedRows sorted =
          sort(table.uploadTo(stream, all).columns(), table.rows(), order, all, stream, results);
      return new Table(all.stream().mapToObj(sorted::column).toList(), table.rows());
    }
  }

  /**
   * Sorts columns that are in engine memory, and says where each row came from.
   *
   * @param numbers where to write the 32-bit number of each sorted row in the input, or zero
   */
  public static SortedRows sort(
      Map<Integer, Column> columns,
      int rows,
      WindowKeys keys,
      BitSet wanted,
      long numbers,
      EngineStream stream,
      Workspace results) {
    if (rows < 1 || rows > MAX_ROWS) {
      throw new IllegalArgumentException(
          "A sort takes 1 to %d rows, not %d.".formatted(MAX_ROWS, rows));
    }
    boolean strings =
        keys.all().stream().anyMatch(key -> columns.get(key.column()).type() == ColumnType.BYTES);
    try (SortKernels kernels = SortKernels.on(stream, rows, strings);
        Workspace scratch = Workspace.in(stream)) {
      Column edges = results.allocate(ColumnType.INT8, rows, false);
      Map<Integer, Column> gathered = new HashMap<>();
      wanted.stream()
          .forEach(index -> gathered.put(index, results.allocateLike(columns.get(index), rows)));
      new KeySorter(stream, kernels, rows, columns, scratch)
          .sortInto(keys, gathered, edges.data(), numbers);
      return new SortedRows(gathered, edges, rows);
    }
  }

  /**
   * Finds the order of the rows, and their edges, but moves no column.
   *
   * @param order an INT32 column, which gets the number of each sorted row in the input
   */
  public static SortedRows order(
      Map<Integer, Column> columns,
      int rows,
      WindowKeys keys,
      Column order,
      EngineStream stream,
      Workspace results) {
    return sort(columns, rows, keys, new BitSet(), order.data(), stream, results);
  }

  private void sortInto(WindowKeys keys, Map<Integer, Column> targets, long edges, long numbers) {
    Map<Column, Column> bySource = new IdentityHashMap<>();
    targets.forEach((index, target) -> bySource.put(columns.get(index), target));
    keys.partition().forEach(key -> addParts(key, Role.PARTITION));
    keys.order().forEach(key -> addParts(key, Role.ORDER));
    keys.tieBreakers().forEach(key -> addParts(key, Role.TIE_BREAK));
    stream.fill(edges, rows, (byte) 0);
    kernels.sort(layOut(), bySource, edges, numbers);
  }

  private void addParts(SortKey key, Role role) {
    Column column = columns.get(key.column());
    if (column.isNullable()) {
      parts.add(new Part(new KeyField(column, KeyField.Part.VALIDITY, !key.nullsFirst()), role));
    }
    if (column.type() == ColumnType.BYTES) {
      // A NULL string is stored empty, so NULLs tie without a bitmap of their own.
      Column ranks = scratch.allocate(ColumnType.INT32, rows, false);
      kernels.rankStrings(column, ranks.data());
      column = ranks;
    }
    if (column.type() == ColumnType.INT128) {
      parts.add(new Part(new KeyField(column, KeyField.Part.HIGH_WORD, key.descending()), role));
    }
    parts.add(new Part(new KeyField(column, KeyField.Part.VALUE, key.descending()), role));
  }

  /**
   * Packs the bits that vary of each key into sort words, and lists those least significant first.
   */
  private List<SortWord> layOut() {
    List<SortWord> layout = new ArrayList<>();
    long[] ranges = ranges();
    for (int i = parts.size() - 1; i >= 0; i--) {
      long minimum = ~ranges[2 * i];
      long maximum = ranges[2 * i + 1];
      if (Long.compareUnsigned(minimum, maximum) < 0) {
        int width = 64 - Long.numberOfLeadingZeros(maximum - minimum);
        if (layout.isEmpty() || layout.get(layout.size() - 1).bits() + width > 64) {
          layout.add(new SortWord());
        }
        layout.get(layout.size() - 1).add(parts.get(i).field, parts.get(i).role, minimum, width);
      }
    }
    return layout;
  }

  private long[] ranges() {
    if (parts.isEmpty()) {
      return new long[0];
    }
    try (Buffer ranges = stream.allocate(16L * parts.size())) {
      for (int i = 0; i < parts.size(); i++) {
        kernels.keyRange(parts.get(i).field, ranges.address() + 16L * i);
      }
      return stream.read(ranges.address(), 2 * parts.size());
    }
  }
}
