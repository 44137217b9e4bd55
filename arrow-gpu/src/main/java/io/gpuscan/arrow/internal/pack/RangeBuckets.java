package io.gpuscan.arrow.internal.pack;

import io.gpuscan.arrow.internal.column.Column;
import io.gpuscan.arrow.internal.column.ColumnType;
import io.gpuscan.arrow.internal.column.Table;
import io.gpuscan.arrow.internal.shim.MemoryUtil;
import io.gpuscan.arrow.internal.sort.Search;
import io.gpuscan.arrow.internal.sort.SortKey;
import java.util.Arrays;
import java.util.stream.IntStream;

/** Assigns rows to the buckets between some cuts on the CPU, narrowing the cuts key by key. */
final class RangeBuckets {
  private final SortKey[] keys;
  private final Column[] bounds;
  private final int[] boundRows;
  private final int[] depths;
  private final int[] origins;

  /** For a key of up to 64 bits with no NULL bound, its bounds as signed words. Otherwise null. */
  private final long[][] words;

  /**
   * The first of the cuts that the grid covers. They are those inside the key with the most cuts,
   * where most rows will fall, or all the cuts if none is inside a key.
   */
  private final int gridCut;

  /** How many leading keys are the same in all the cuts that the grid covers. */
  private final int sharedKeys;

  /** A grid over the first key that is not shared. Null if that key has no {@link #words}. */
  private final BoundGrid grid;

  private int low;
  private int high;

  /** There must be at least one cut. */
  RangeBuckets(Buckets.ByCuts range) {
    Table table = range.bounds();
    boundRows = range.cuts().stream().mapToInt(Buckets.Cut::bound).toArray();
    depths = range.cuts().stream().mapToInt(Buckets.Cut::depth).toArray();
    origins = range.cuts().stream().mapToInt(Buckets.Cut::origin).toArray();
    keys = range.keys().all().toArray(SortKey[]::new);
    bounds = Arrays.stream(keys).map(key -> table.column(key.column())).toArray(Column[]::new);
    words = new long[keys.length][];
    for (int k = 0; k < keys.length; k++) {
      SortKey key = keys[k];
      Column column = bounds[k];
      if (!column.isNullable()
          && column.type() != ColumnType.BYTES
          && column.type() != ColumnType.INT128) {
        words[k] = Arrays.stream(boundRows).mapToLong(row -> word(key, column, row)).toArray();
      }
    }
    int[] run = longestRunInKey(range.keys().partition().size());
    int first = run[0];
    int last = run[1] - 1;
    int depth = Arrays.stream(depths, first, last + 1).min().orElseThrow();
    gridCut = first;
    sharedKeys =
        IntStream.range(0, depth)
            .filter(
                k -> keys[k].compare(bounds[k], boundRows[first], bounds[k], boundRows[last]) != 0)
            .findFirst()
            .orElse(depth - 1);
    boolean hasWords = sharedKeys >= 0 && words[sharedKeys] != null;
    grid = hasWords ? new BoundGrid(words[sharedKeys], first, last + 1) : null;
  }

  /**
   * The start and end of the longest run of cuts inside one key, or of all the cuts if there is
   * none.
   */
  private int[] longestRunInKey(int partitionKeys) {
    int[] longest = {0, 0};
    for (int cut = 0, start = cut; cut < depths.length; cut++) {
      if (depths[cut] <= partitionKeys) {
        start = cut + 1;
      } else if (cut + 1 - start > longest[1] - longest[0]) {
        longest = new int[] {start, cut + 1};
      }
    }
    return longest[1] > 0 ? longest : new int[] {0, depths.length};
  }

  void assign(Table table, int origin, int[] pieceOf) {
    Column[] columns =
        Arrays.stream(keys).map(key -> table.column(key.column())).toArray(Column[]::new);
    int rows = table.rows();
    lookUp(columns, rows, pieceOf);
    for (int row = nextUndecided(pieceOf, 0, rows);
        row < rows;
        row = nextUndecided(pieceOf, row + 1, rows)) {
      pieceOf[row] = search(columns, row, origin);
    }
  }

  /**
   * Skips to the next row that needs a search. As a loop of its own, this compiles to faster code.
   */
  private static int nextUndecided(int[] boundOf, int from, int rows) {
    int row = from;
    while (row < rows && boundOf[row] != BoundGrid.UNDECIDED) {
      row++;
    }
    return row;
  }

  /**
   * Uses the grid to place each row that has the shared keys and is not close to a cut. Every other
   * row is left undecided.
   */
  private void lookUp(Column[] columns, int rows, int[] boundOf) {
    if (grid == null) {
      Arrays.fill(boundOf, 0, rows, BoundGrid.UNDECIDED);
      return;
    }
    place(keys[sharedKeys], columns[sharedKeys], rows, boundOf);
    for (int k = 0; k < sharedKeys; k++) {
      unsettleOthers(k, columns[k], rows, boundOf);
    }
  }

  private void place(SortKey key, Column column, int rows, int[] boundOf) {
    if (column.isPlainLongs()) {
      long data = column.data();
      long flip = key.descending() ? -1 : 0;
      for (int row = 0; row < rows; row++) {
        boundOf[row] = grid.firstAbove(MemoryUtil.getLong(data + 8L * row) ^ flip);
      }
    } else {
      for (int row = 0; row < rows; row++) {
        boundOf[row] =
            column.isValid(row) ? grid.firstAbove(word(key, column, row)) : BoundGrid.UNDECIDED;
      }
    }
  }

  /** Marks as undecided the rows whose key k differs from the one that the grid's cuts share. */
  private void unsettleOthers(int k, Column column, int rows, int[] boundOf) {
    if (words[k] != null && column.isPlainLongs()) {
      long data = column.data();
      long shared = bounds[k].bits(boundRows[gridCut]);
      for (int row = 0; row < rows; row++) {
        if (MemoryUtil.getLong(data + 8L * row) != shared) {
          boundOf[row] = BoundGrid.UNDECIDED;
        }
      }
    } else if (words[k] != null) {
      long shared = words[k][gridCut];
      for (int row = 0; row < rows; row++) {
        if (!column.isValid(row) || word(keys[k], column, row) != shared) {
          boundOf[row] = BoundGrid.UNDECIDED;
        }
      }
    } else {
      for (int row = 0; row < rows; row++) {
        if (keys[k].compare(bounds[k], boundRows[gridCut], column, row) != 0) {
          boundOf[row] = BoundGrid.UNDECIDED;
        }
      }
    }
  }

  /** The first bound that sorts after a row. */
  private int search(Column[] columns, int row, int origin) {
    // Bounds before `low` sort before the row, and those from `high` on sort after it.
    low = 0;
    high = depths.length;
    for (int k = 0; k < keys.length; k++) {
      // A cut that compares no further key lies before or after all the rows that still tie.
      while (low < high && depths[low] == k && origins[low] == Buckets.Cut.BEFORE_ALL) {
        low++;
      }
      while (low < high && depths[high - 1] == k) {
        high--;
      }
      if (low == high) {
        return low;
      }
      if (words[k] != null && columns[k].isValid(row)) {
        narrow(words[k], word(keys[k], columns[k], row));
      } else {
        narrow(keys[k], bounds[k], columns[k], row);
      }
    }
    return low == high ? high : Search.first(low, high, b -> origins[b] > origin);
  }

  private static long word(SortKey key, Column column, int row) {
    return column.orderedBits(row) ^ (key.descending() ? Long.MAX_VALUE : Long.MIN_VALUE);
  }

  private void narrow(long[] sorted, long word) {
    if (sorted[low] == word && sorted[high - 1] == word) {
      return;
    }
    int first = low;
    for (int count = high - low; count > 1; count -= count >>> 1) {
      int half = count >>> 1;
      first += half & lessMask(sorted[first + half - 1], word);
    }
    low = first - lessMask(sorted[first], word);
    if (low < high && sorted[low] == word) {
      high = Search.first(low, high, b -> sorted[b] != word);
    } else {
      high = low;
    }
  }

  /** -1 if a is less than b, else 0, with no branch: on random keys half would be mispredicted. */
  private static int lessMask(long a, long b) {
    long difference = a - b;
    return (int) ((difference ^ (a ^ b) & (difference ^ a)) >> 63);
  }

  private void narrow(SortKey key, Column sorted, Column column, int row) {
    if (key.compare(sorted, boundRows[low], column, row) != 0
        || key.compare(sorted, boundRows[high - 1], column, row) != 0) {
      low = Search.first(low, high, b -> key.compare(sorted, boundRows[b], column, row) >= 0);
      high = Search.first(low, high, b -> key.compare(sorted, boundRows[b], column, row) > 0);
    }
  }
}
