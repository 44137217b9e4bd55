package io.gpuscan.arrow.internal.sort;

import io.gpuscan.arrow.internal.column.Bytes;
import io.gpuscan.arrow.internal.column.Column;
import io.gpuscan.arrow.internal.column.RowHash;
import io.gpuscan.arrow.internal.shim.MemoryUtil;
import java.util.Arrays;
import java.util.Optional;

/** Numbers the different strings of a column with a hash table, if they are few. */
final class DistinctStrings {
  /** A larger table would leave the cache, and be no faster than sorting every row. */
  private static final int MAX_STRINGS = 1 << 16;

  private static final int MIN_ROWS_PER_STRING = 8;

  /** Only strings chosen to collide need more probes. Giving up on them avoids quadratic time. */
  private static final int MAX_PROBES = 128;

  private DistinctStrings() {}

  /**
   * Writes a 32-bit number for each row, and returns the first row that has each number. Empty if
   * it gave up.
   */
  static Optional<int[]> find(Column strings, int rows, long numbers) {
    int[] firstRows = new int[Math.min(MAX_STRINGS, rows / MIN_ROWS_PER_STRING)];
    // Each slot holds a string's number plus one, or zero if free. Under half are ever used.
    int[] slots = new int[4 * Integer.highestOneBit(Math.max(1, firstRows.length - 1))];
    int found = 0;
    for (int row = 0; row < rows; row++) {
      int slot = slotOf(strings, row, slots, firstRows);
      if (slot < 0 || (slots[slot] == 0 && found == firstRows.length)) {
        return Optional.empty();
      }
      if (slots[slot] == 0) {
        firstRows[found++] = row;
        slots[slot] = found;
      }
      MemoryUtil.putInt(numbers + 4L * row, slots[slot] - 1);
    }
    return Optional.of(Arrays.copyOf(firstRows, found));
  }

  /** The slot that holds a row's string, or should. Negative if the search is too long. */
  private static int slotOf(Column strings, int row, int[] slots, int[] firstRows) {
    long address = strings.address(row);
    int length = strings.length(row);
    int hash = (int) (RowHash.ofString(address, length) >>> 32);
    for (int probe = 0; probe < MAX_PROBES; probe++) {
      int slot = hash + probe & slots.length - 1;
      if (slots[slot] == 0) {
        return slot;
      }
      int other = firstRows[slots[slot] - 1];
      if (strings.length(other) == length
          && Bytes.sharedPrefix(strings.address(other), address, length) == length) {
        return slot;
      }
    }
    return -1;
  }
}
