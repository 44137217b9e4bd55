package io.gpuscan.arrow.internal.sort;

import io.gpuscan.arrow.internal.column.Column;
import io.gpuscan.arrow.internal.column.ColumnType;
import io.gpuscan.arrow.internal.column.Workspace;
import io.gpuscan.arrow.internal.runtime.Memory;
import io.gpuscan.arrow.internal.shim.MemoryUtil;
import java.util.function.LongUnaryOperator;

/**
 * Sorts the values in one range after another of a host column, which may be paged. Equal values
 * stay in row order, and NULLs are left out. A <i>rank</i> is a place in that order, from 0.
 */
public final class ValueOrder implements AutoCloseable {
  private final Column values;
  private final Memory memory;
  private final Workspace scratch;
  private final int capacity;
  private final RadixSort radix;

  /** What the radix sort reads: the values, or numbers that sort as their strings do. */
  private final Column keys;

  /** The sorted values and their rows, if the last range was sorted on disk. */
  private PagedSort.Pairs onDisk;

  private long first;
  private long count;

  /** The workspace is paged if the column is. */
  public ValueOrder(Column values, long rows, Memory memory, Workspace scratch) {
    this.values = values;
    this.memory = memory;
    this.scratch = scratch;
    boolean strings = values.type() == ColumnType.BYTES;
    if (scratch.isPaged()) {
      capacity = strings ? 0 : PagedSort.RUN_ROWS;
      keys = values;
    } else {
      capacity = (int) rows;
      keys = strings ? scratch.allocate(ColumnType.INT32, rows, false) : values;
      if (strings) {
        StringRanks.write(values, capacity, memory, keys.data());
      }
    }
    radix = new RadixSort(memory, capacity);
  }

  /** Sorts the rows from one up to but not another, and returns how many have a value. */
  public long sort(long from, long to) {
    closeDisk();
    first = from;
    if (to - from > capacity) {
      onDisk = new PagedSort(values, memory, scratch).sort(from, to, row -> row);
      count = onDisk.rows();
      return count;
    }
    boolean wide = keys.type() == ColumnType.INT128;
    int found = 0;
    for (long row = from; row < to; row++) {
      if (values.isValid(row)) {
        setWord(found, wide ? keys.orderedHighBits(row) : keys.orderedBits(row));
        MemoryUtil.putInt(radix.order() + 4L * found++, (int) (row - from));
      }
    }
    count = found;
    radix.sort(0, found, Long.SIZE);
    if (wide) {
      sortByLowWords();
    }
    return count;
  }

  private void sortByLowWords() {
    for (int start = 0, end = 0; start < count; start = end) {
      for (long high = word(start); end < count && word(end) == high; end++) {
        setWord(end, keys.orderedBits(row(end)));
      }
      radix.sort(start, end, Long.SIZE);
    }
  }

  /** The position of the value that has a rank. */
  public long row(long rank) {
    return onDisk != null
        ? onDisk.words().word(rank)
        : first + MemoryUtil.getInt(radix.order() + 4 * rank);
  }

  /** Whether the value at a rank equals the one before it. */
  public boolean repeats(long rank) {
    if (rank == 0) {
      return false;
    } else if (onDisk != null) {
      return SortKey.compareValues(onDisk.keys(), rank - 1, onDisk.keys(), rank) == 0;
    }
    return word(rank) == word(rank - 1)
        && (keys.type() != ColumnType.INT128
            || keys.highBits(row(rank)) == keys.highBits(row(rank - 1)));
  }

  /**
   * For each rank, writes {@code wordOfRank} to the target at the position of that rank's row,
   * minus {@code base}.
   */
  public void scatter(LongUnaryOperator wordOfRank, Column target, long base) {
    if (onDisk == null) {
      for (long rank = 0; rank < count; rank++) {
        target.setWord(row(rank) - base, wordOfRank.applyAsLong(rank));
      }
      return;
    }
    // Sort the words by row first. Writing them in rank order would evict a page for every word.
    try (PagedSort.Pairs byRow =
        new PagedSort(onDisk.words(), memory, scratch).sort(0, count, wordOfRank)) {
      for (long i = 0; i < count; i++) {
        target.setWord(byRow.keys().word(i) - base, byRow.words().word(i));
      }
    }
  }

  private long word(long rank) {
    return MemoryUtil.getLong(radix.words() + 8 * rank);
  }

  private void setWord(long rank, long word) {
    MemoryUtil.putLong(radix.words() + 8 * rank, word);
  }

  private void closeDisk() {
    if (onDisk != null) {
      onDisk.close();
      onDisk = null;
    }
  }

  @Override
  public void close() {
    closeDisk();
    radix.close();
    if (keys != values) {
      keys.close();
    }
  }
}
