package io.gpuscan.spark.internal.topk;

import io.gpuscan.arrow.internal.column.Column;
import io.gpuscan.arrow.internal.column.ColumnType;
import io.gpuscan.arrow.internal.column.RowHash;
import io.gpuscan.arrow.internal.column.Table;
import io.gpuscan.arrow.internal.column.TableBuilder;
import io.gpuscan.arrow.internal.function.WindowSpec;
import io.gpuscan.arrow.internal.runtime.Memory;
import io.gpuscan.arrow.internal.sort.SortKey;
import java.util.Arrays;
import java.util.List;

/**
 * Numbers the distinct partition keys that a task meets, up to a bound. Two rows get the same
 * number only if their keys are equal. A key that fits one word has a hash that no other shares, so
 * the hash is enough. Any other key is stored, and compared.
 */
final class KeyNumbers {
  /** The number of a key for which there was no room. */
  static final int UNKNOWN = -1;

  /** The table has up to four slots for each key, and a slot holds a hash and a number. */
  private static final int SLOT_BYTES_PER_KEY = 4 * (Long.BYTES + Integer.BYTES);

  private static final int FIRST_SLOTS = 1 << 14;

  private final int[] columns;
  private final int maxKeys;
  private final long maxStringBytes;

  /** The stored keys, with key number n in row n - 1. Null if the hashes alone tell keys apart. */
  private final TableBuilder known;

  private long[] hashes = new long[FIRST_SLOTS];

  /** The key number in each slot, or zero if the slot is free. */
  private int[] numbers = new int[FIRST_SLOTS];

  /**
   * Starts at 1, since number 0 is reserved and needs no slot: it stands for the NULL of a one-word
   * key, or for all rows if there is no partition key.
   */
  private int size = 1;

  private boolean full;

  KeyNumbers(WindowSpec spec, int maxKeys, long maxStringBytes, Memory memory) {
    this.maxKeys = maxKeys;
    this.maxStringBytes = maxStringBytes;
    columns = spec.keys().partition().stream().mapToInt(SortKey::column).toArray();
    List<ColumnType> types = Arrays.stream(columns).mapToObj(spec.columns()::get).toList();
    boolean oneWord = types.size() <= 1 && types.stream().allMatch(Words::suit);
    known = oneWord ? null : new TableBuilder(memory, types, maxKeys);
  }

  /** The memory that each key takes, not counting the text of its strings. */
  static long bytesPerKey(WindowSpec spec) {
    return SLOT_BYTES_PER_KEY
        + spec.keys().partition().stream()
            .mapToLong(key -> spec.columns().get(key.column()).width())
            .sum();
  }

  /** One more than the highest number given so far. */
  int size() {
    return size;
  }

  /** Whether a key has been turned away. */
  boolean isFull() {
    return full;
  }

  void clear() {
    Arrays.fill(numbers, 0);
    size = 1;
    full = false;
    if (known != null) {
      known.clear();
    }
  }

  /**
   * Writes the number of each row's key to {@code numberOf}. The scratch array needs a word for
   * each row.
   */
  void assign(Table table, long[] scratch, int[] numberOf) {
    int rows = table.rows();
    if (columns.length == 0) {
      Arrays.fill(numberOf, 0, rows, 0);
    } else if (known == null) {
      Column column = table.column(columns[0]);
      Words.ordered(column, rows, scratch);
      probeOnce(scratch, rows, numberOf);
      for (int row = 0; row < rows; row++) {
        if (!column.isValid(row)) {
          numberOf[row] = 0;
        } else if (numberOf[row] == 0) {
          numberOf[row] = find(RowHash.ofInteger(scratch[row]), table, row);
        }
      }
    } else {
      RowHash.ofRows(table, Arrays.stream(columns).boxed().toList(), 0, rows, scratch);
      for (int row = 0; row < rows; row++) {
        numberOf[row] = find(scratch[row], table, row);
      }
    }
  }

  /**
   * Looks each key up in its first slot only, and writes zero if it is not there. The loop has no
   * branch, so the processor can wait for many cache misses at once.
   */
  private void probeOnce(long[] keys, int rows, int[] numberOf) {
    for (int row = 0; row < rows; row++) {
      long hash = RowHash.ofInteger(keys[row]);
      int slot = firstSlot(hash);
      long difference = hashes[slot] ^ hash;
      numberOf[row] = numbers[slot] & ~(int) ((difference | -difference) >> 63);
    }
  }

  private int firstSlot(long hash) {
    return (int) (hash >>> 40) & numbers.length - 1;
  }

  private int find(long hash, Table table, int row) {
    int slot = firstSlot(hash);
    for (; numbers[slot] != 0; slot = slot + 1 & numbers.length - 1) {
      if (hashes[slot] == hash) {
        // If another key has the same hash, give up on this one, so that chains stay short.
        return known == null || isKey(numbers[slot], table, row) ? numbers[slot] : UNKNOWN;
      }
    }
    return full ? UNKNOWN : add(slot, hash, table, row);
  }

  private boolean isKey(int number, Table table, int row) {
    for (int i = 0; i < columns.length; i++) {
      Column kept = known.column(i);
      Column column = table.column(columns[i]);
      boolean valid = column.isValid(row);
      if (valid != kept.isValid(number - 1)
          || (valid && SortKey.compareValues(kept, number - 1, column, row) != 0)) {
        return false;
      }
    }
    return true;
  }

  private int add(int slot, long hash, Table table, int row) {
    full = size == maxKeys || (known != null && !keep(table, row));
    if (full) {
      return UNKNOWN;
    }
    hashes[slot] = hash;
    numbers[slot] = size;
    if (2 * size >= numbers.length) {
      grow();
    }
    return size++;
  }

  private boolean keep(Table table, int row) {
    long bytes = known.stringBytes();
    for (int index : columns) {
      Column column = table.column(index);
      bytes += column.type() == ColumnType.BYTES ? column.length(row) : 0;
    }
    if (bytes > maxStringBytes) {
      return false;
    }
    for (int i = 0; i < columns.length; i++) {
      known.putValue(i, table.column(columns[i]), row, Integer.MAX_VALUE);
    }
    known.addRows(1);
    return true;
  }

  private void grow() {
    long[] oldHashes = hashes;
    int[] oldNumbers = numbers;
    hashes = new long[2 * oldHashes.length];
    numbers = new int[hashes.length];
    for (int old = 0; old < oldNumbers.length; old++) {
      if (oldNumbers[old] != 0) {
        int slot = firstSlot(oldHashes[old]);
        while (numbers[slot] != 0) {
          slot = slot + 1 & numbers.length - 1;
        }
        hashes[slot] = oldHashes[old];
        numbers[slot] = oldNumbers[old];
      }
    }
  }
}
