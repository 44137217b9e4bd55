package io.gpuscan.spark.internal.topk;

import io.gpuscan.arrow.internal.column.Column;
import io.gpuscan.arrow.internal.column.ColumnType;
import io.gpuscan.arrow.internal.column.Table;
import io.gpuscan.arrow.internal.sort.SortKey;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.spark.unsafe.Platform;

/**
 * Encodes the start of a row's order keys as a few words, to be compared unsigned. A row with the
 * smaller prefix sorts strictly earlier. Equal prefixes say nothing.
 *
 * <p>Where two values of a key may share their words, the later keys are left as zeros, since they
 * must not decide between those values.
 */
final class OrderPrefix {
  private static final int MAX_WORDS = 8;

  /**
   * Room for 31 bytes of text, which is enough for a timestamp as text, and a byte for the length.
   */
  private static final int STRING_WORDS = 4;

  private static final int STRING_BYTES = 8 * STRING_WORDS - 1;

  private final List<SortKey> keys = new ArrayList<>();
  private final int words;

  /** There must be at least one key. */
  OrderPrefix(List<SortKey> order, List<ColumnType> types) {
    int total = 0;
    for (SortKey key : order) {
      int more = words(types.get(key.column()));
      if (total + more > MAX_WORDS) {
        break;
      }
      keys.add(key);
      total += more;
    }
    words = total;
  }

  int words() {
    return words;
  }

  /** The first word of every row, which is enough to reject most. */
  void firstWords(Table table, long[] first) {
    SortKey key = keys.get(0);
    Column column = table.column(key.column());
    int rows = table.rows();
    if (Words.suit(column.type())) {
      Words.ordered(column, rows, first);
    } else {
      for (int row = 0; row < rows; row++) {
        first[row] = word(column, row, 0);
      }
    }
    for (int row = 0; key.descending() && row < rows; row++) {
      first[row] = ~first[row];
    }
    for (int row = 0; column.isNullable() && row < rows; row++) {
      if (!column.isValid(row)) {
        first[row] = nullWord(key);
      }
    }
  }

  void write(Table table, int row, long[] prefix) {
    int at = 0;
    for (int k = 0; k < keys.size(); k++) {
      SortKey key = keys.get(k);
      Column column = table.column(key.column());
      boolean valid = column.isValid(row);
      long flip = key.descending() ? -1 : 0;
      for (int word = 0, count = words(column.type()); word < count; word++) {
        prefix[at++] = valid ? word(column, row, word) ^ flip : nullWord(key);
      }
      // Stop at a key whose words may stand for more than one value: a string that was cut short,
      // or the one 64-bit integer that has the same word as NULL.
      boolean shared =
          column.type() == ColumnType.BYTES
              ? column.length(row) > STRING_BYTES
              : column.type() == ColumnType.INT64 && prefix[at - 1] == nullWord(key);
      if (shared) {
        Arrays.fill(prefix, at, words, 0);
        return;
      }
    }
  }

  private static long nullWord(SortKey key) {
    return key.nullsFirst() ? 0 : -1;
  }

  private static int words(ColumnType type) {
    return type == ColumnType.BYTES ? STRING_WORDS : (type.width() + 7) / 8;
  }

  private static long word(Column column, int row, int word) {
    if (column.type() == ColumnType.BYTES) {
      return stringWord(column.address(row), column.length(row), word);
    }
    return column.type() == ColumnType.INT128 && word == 0
        ? column.orderedHighBits(row)
        : column.orderedBits(row);
  }

  /**
   * One word of a string's prefix. The last word ends in the length plus one, so that the empty
   * string differs from NULL.
   */
  private static long stringWord(long address, int length, int word) {
    int bytes = Math.min(8, Math.min(length, STRING_BYTES) - 8 * word);
    long text =
        bytes <= 0
            ? 0
            : Long.reverseBytes(Platform.getLong(null, address + 8L * word))
                & -1L << 64 - 8 * bytes;
    return word == STRING_WORDS - 1 ? text | Math.min(length, STRING_BYTES + 1) + 1 : text;
  }
}
