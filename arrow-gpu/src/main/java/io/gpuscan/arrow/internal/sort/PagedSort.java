package io.gpuscan.arrow.internal.sort;

import io.gpuscan.arrow.internal.column.Column;
import io.gpuscan.arrow.internal.column.ColumnType;
import io.gpuscan.arrow.internal.column.Table;
import io.gpuscan.arrow.internal.column.TableBuilder;
import io.gpuscan.arrow.internal.column.Workspace;
import io.gpuscan.arrow.internal.runtime.Memory;
import io.gpuscan.arrow.internal.shim.MemoryUtil;
import java.util.ArrayList;
import java.util.List;
import java.util.PriorityQueue;
import java.util.function.LongUnaryOperator;

/**
 * A stable merge sort of the values in a paged column, each with a word that goes along. It reads
 * and writes only in sequence, so it needs few pages at a time. Each instance serves one call.
 */
final class PagedSort {
  /** The most rows that are sorted in memory. */
  static final int RUN_ROWS = 1 << 15;

  private static final long RUN_TEXT_BYTES = 512 << 10;

  /**
   * How many runs are merged at once. Each keeps three pages in use, and a pager may have only 64.
   */
  private static final int FAN_IN = 12;

  /** Paged columns of keys and of their words. */
  record Pairs(Column keys, Column words, long rows) implements AutoCloseable {
    @Override
    public void close() {
      keys.close();
      words.close();
    }
  }

  /** The rest of a sorted run. */
  private static final class Run {
    private long next;
    private final long end;

    Run(long next, long end) {
      this.next = next;
      this.end = end;
    }
  }

  private final Column source;
  private final Memory memory;
  private final Workspace paged;
  private TableBuilder buffer;
  private Pairs output;

  PagedSort(Column source, Memory memory, Workspace paged) {
    this.source = source;
    this.memory = memory;
    this.paged = paged;
  }

  /** Sorts the rows of a range that are not NULL. */
  Pairs sort(long from, long to, LongUnaryOperator wordOfRow) {
    try {
      List<Run> runs = sortRuns(from, to, wordOfRow);
      while (runs.size() > 1) {
        runs = mergeRuns(runs);
      }
      return output;
    } finally {
      closeBuffer();
    }
  }

  private List<Run> sortRuns(long from, long to, LongUnaryOperator wordOfRow) {
    startOutput();
    List<Run> runs = new ArrayList<>();
    for (long row = from; row < to; row++) {
      boolean full = source.isValid(row) && add(source, row, wordOfRow.applyAsLong(row));
      if (buffer != null && (full || row == to - 1)) {
        runs.add(new Run(output.rows, output.rows + buffer.rows()));
        try (Workspace sorted = Workspace.in(memory)) {
          flush(KeySorter.sort(buffer.table(), List.of(SortKey.ascending(0)), sorted));
        }
      }
    }
    return runs;
  }

  private List<Run> mergeRuns(List<Run> runs) {
    List<Run> merged = new ArrayList<>();
    try (Pairs input = output) {
      startOutput();
      for (int first = 0; first < runs.size(); first += FAN_IN) {
        long start = output.rows;
        merge(input, runs.subList(first, Math.min(runs.size(), first + FAN_IN)));
        merged.add(new Run(start, output.rows));
      }
    }
    return merged;
  }

  private void merge(Pairs input, List<Run> runs) {
    PriorityQueue<Run> heads =
        new PriorityQueue<>(
            (a, b) -> {
              int order = SortKey.compareValues(input.keys, a.next, input.keys, b.next);
              return order != 0 ? order : Long.compare(a.next, b.next);
            });
    heads.addAll(runs);
    while (!heads.isEmpty()) {
      Run run = heads.poll();
      boolean full = add(input.keys, run.next, input.words.word(run.next));
      if (++run.next < run.end) {
        heads.add(run);
      }
      if (full || heads.isEmpty()) {
        flush(buffer.table());
      }
    }
  }

  private void startOutput() {
    output = new Pairs(paged.allocate(source.type(), 0, false), paged.words(0), 0);
  }

  /** Adds a pair to the buffer, and returns whether the buffer is now full. */
  private boolean add(Column keys, long row, long word) {
    if (buffer == null) {
      buffer = new TableBuilder(memory, List.of(source.type(), ColumnType.INT64), RUN_ROWS);
    }
    if (keys.type() == ColumnType.BYTES) {
      long target = buffer.putString(0, buffer.rows(), keys.length(row));
      keys.values()
          .read(
              keys.start(row),
              keys.length(row),
              (address, at, bytes) -> MemoryUtil.copyMemory(address, target + at, bytes));
    } else {
      buffer.column(0).setBits(buffer.rows(), keys.bits(row), keys.highBits(row));
    }
    buffer.column(1).setWord(buffer.rows(), word);
    buffer.addRows(1);
    return buffer.rows() == RUN_ROWS || buffer.stringBytes() >= RUN_TEXT_BYTES;
  }

  /** Appends the buffer's rows to the output, in the order that the table has them. */
  private void flush(Table table) {
    output.keys.append(output.rows, table.column(0), table.rows());
    output.words.append(output.rows, table.column(1), table.rows());
    output = new Pairs(output.keys, output.words, output.rows + table.rows());
    closeBuffer();
  }

  private void closeBuffer() {
    if (buffer != null) {
      buffer.close();
      buffer = null;
    }
  }
}
