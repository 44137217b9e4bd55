package io.gpuscan.arrow.internal.pack;

import io.gpuscan.arrow.internal.column.RowHash;
import io.gpuscan.arrow.internal.column.Table;
import io.gpuscan.arrow.internal.sort.Search;
import io.gpuscan.arrow.internal.sort.SortKey;
import io.gpuscan.arrow.internal.sort.WindowKeys;
import java.util.List;

/**
 * The rule that gives each row one of several buckets, which count from zero. Both engines follow
 * it exactly, because the retry of a task may run on the other engine.
 */
public sealed interface Buckets {
  /** All rows together. */
  Buckets ONE = new ByHash(List.of(), 1);

  int count();

  /** The bucket of one row of a table in host memory. A {@link Packer} is faster for many. */
  int of(Table table, int row, int origin);

  /** By the {@link RowHash} of some columns, for buckets that no other operator relies on. */
  record ByHash(List<Integer> keys, int count) implements Buckets {
    @Override
    public int of(Table table, int row, int origin) {
      return HashBuckets.scale(RowHash.ofRow(table, keys, row), count);
    }
  }

  /**
   * As Spark's HashPartitioning has them, so that a join or a GROUP BY on the same keys needs no
   * shuffle of its own.
   */
  record AsSpark(List<Integer> keys, int count) implements Buckets {
    @Override
    public int of(Table table, int row, int origin) {
      return Math.floorMod(SparkHash.ofRow(table, keys, row), count);
    }
  }

  /**
   * By a row's place in the sort order: its bucket is the number of cuts before it.
   *
   * @param bounds rows of keys in host memory, with the columns of the tables to be packed
   * @param cuts in ascending order
   */
  record ByCuts(WindowKeys keys, Table bounds, List<Cut> cuts) implements Buckets {
    @Override
    public int count() {
      return cuts.size() + 1;
    }

    @Override
    public int of(Table table, int row, int origin) {
      List<SortKey> all = keys.all();
      return Search.first(
          0,
          cuts.size(),
          index -> {
            Cut next = cuts.get(index);
            int order = SortKey.compare(all.subList(0, next.depth), table, row, bounds, next.bound);
            return order == 0 ? origin < next.origin : order < 0;
          });
    }
  }

  /**
   * Where one bucket ends and the next starts.
   *
   * @param bound its row in the table of bounds
   * @param depth how many leading keys it compares
   * @param origin a row that ties with the bound lies before the cut if it came from a lower input
   *     partition than this. Unless the cut compares all the keys, this is {@link #BEFORE_ALL} or
   *     {@link #AFTER_ALL}.
   */
  record Cut(int bound, int depth, int origin) {
    public static final int BEFORE_ALL = -1;
    public static final int AFTER_ALL = Integer.MAX_VALUE;
  }
}
