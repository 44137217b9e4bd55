package io.gpuscan.arrow.internal.function;

import io.gpuscan.arrow.internal.column.Column;
import io.gpuscan.arrow.internal.column.ColumnType;
import io.gpuscan.arrow.internal.column.Table;
import io.gpuscan.arrow.internal.column.Workspace;
import io.gpuscan.arrow.internal.runtime.EngineStream;
import io.gpuscan.arrow.internal.sort.KeySorter;
import io.gpuscan.arrow.internal.sort.Search;
import io.gpuscan.arrow.internal.sort.SortKey;
import io.gpuscan.arrow.internal.sort.SortedRows;
import io.gpuscan.arrow.internal.sort.WindowKeys;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Sorts the left rows, so that each search starts where the last one ended. Searches in the rows'
 * own order would miss the cache at nearly every test.
 */
final class CpuClosestKernels implements ClosestKernels {
  private final EngineStream stream;

  CpuClosestKernels(EngineStream stream) {
    this.stream = stream;
  }

  @Override
  public void find(Table left, Table right, List<Look> looks, List<Column> positions) {
    int time = left.columns().size() - 1;
    WindowKeys keys = WindowKeys.ascending(time);
    Map<Integer, Column> columns = new HashMap<>();
    keys.all().forEach(key -> columns.put(key.column(), left.column(key.column())));
    BitSet wanted = new BitSet();
    wanted.set(time);
    try (Workspace scratch = Workspace.in(stream)) {
      Column order = scratch.allocate(ColumnType.INT32, left.rows(), false);
      SortedRows sorted =
          KeySorter.sort(columns, left.rows(), keys, wanted, order.data(), stream, scratch);
      for (int i = 0; i < looks.size(); i++) {
        new Walk(left, right, keys.partition(), sorted, order, looks.get(i), positions.get(i))
            .run();
      }
    }
  }

  /**
   * One pass over both sides in their order.
   *
   * @param sorted the left rows' times and edges
   * @param order the number of each of those rows in the left table
   */
  private record Walk(
      Table left,
      Table right,
      List<SortKey> keys,
      SortedRows sorted,
      Column order,
      Look look,
      Column positions) {
    void run() {
      int rightEnd = 0;
      for (int from = 0, to; from < left.rows(); from = to) {
        to = from + 1;
        while (to < left.rows() && (sorted.edges().bits(to) & SortedRows.KEY_EDGE) == 0) {
          to++;
        }
        int row = (int) order.bits(from);
        int rightStart =
            Search.firstNear(
                rightEnd,
                right.rows(),
                other -> SortKey.compare(keys, left, row, right, other) <= 0);
        rightEnd =
            Search.firstNear(
                rightStart,
                right.rows(),
                other -> SortKey.compare(keys, left, row, right, other) < 0);
        matchKey(from, to, rightStart, rightEnd);
      }
    }

    private void matchKey(int from, int to, int rightStart, int rightEnd) {
      Column times = sorted.column(keys.size());
      Column rightTimes = right.column(keys.size());
      // The right rows from `split` on lie ahead. With a `stop` of 1 that includes equal times.
      int stop = look.isForward() == look.isExact() ? 1 : 0;
      int back = look.isForward() ? 0 : 1;
      int split = rightStart;
      for (int i = from; i < to; i++) {
        int row = i;
        long found = Value.MISSING;
        if (times.isValid(row)) {
          split =
              Search.firstNear(
                  split,
                  rightEnd,
                  other -> SortKey.compareValues(times, row, rightTimes, other) < stop);
          int closest = split - back;
          found = closest >= rightStart && closest < rightEnd ? closest : Value.MISSING;
        }
        positions.setWord(order.bits(row), found);
      }
    }
  }
}
