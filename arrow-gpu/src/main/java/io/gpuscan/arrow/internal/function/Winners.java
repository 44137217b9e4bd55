package io.gpuscan.arrow.internal.function;

import io.gpuscan.arrow.internal.column.Column;
import io.gpuscan.arrow.internal.column.ColumnType;
import io.gpuscan.arrow.internal.column.Table;
import io.gpuscan.arrow.internal.column.Workspace;
import io.gpuscan.arrow.internal.runtime.EngineStream;
import io.gpuscan.arrow.internal.sort.KeySorter;
import io.gpuscan.arrow.internal.sort.SortedRows;
import io.gpuscan.arrow.internal.sort.WindowKeys;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Map;

/**
 * A top-k limit, whose winners are the rows with a rank within it. They are the first rows of each
 * key, with whole groups of ties, so dropping the others does not change their ranks.
 *
 * @param dense whether the rank is {@code dense_rank}
 */
public record Winners(int limit, boolean dense) {
  /** The winners of a table in engine memory, sorted by the keys. Ties keep their input order. */
  public Table of(Table table, WindowKeys keys, EngineStream stream, Workspace results) {
    Map<Integer, Column> columns = new HashMap<>();
    table.columns().forEach(column -> columns.put(columns.size(), column));
    BitSet all = new BitSet();
    all.set(0, columns.size());
    SortedRows kept = sort(columns, table.rows(), keys, all, stream, results);
    return new Table(all.stream().mapToObj(kept::column).toList(), (int) kept.rows());
  }

  /**
   * As {@link KeySorter#sort}, but the result has only the winners. No value of another row is
   * moved.
   */
  SortedRows sort(
      Map<Integer, Column> columns,
      int rows,
      WindowKeys keys,
      BitSet wanted,
      EngineStream stream,
      Workspace results) {
    try (Workspace scratch = Workspace.in(stream)) {
      Column order = scratch.allocate(ColumnType.INT32, rows, false);
      SortedRows all = KeySorter.order(columns, rows, keys, order, stream, scratch);
      Column positions = scratch.words(rows);
      Column keptEdges = scratch.allocate(ColumnType.INT8, rows, false);
      int kept =
          GatherKernels.on(stream)
              .listWinners(
                  new GatherKernels.Contest(this, all, order.data(), positions, keptEdges));
      Column edges = results.allocate(ColumnType.INT8, kept, false);
      stream.copy(keptEdges.data(), edges.data(), kept);
      ValueGather gather = new ValueGather(stream, results);
      Map<Integer, Column> gathered = new HashMap<>();
      wanted.stream()
          .forEach(index -> gathered.put(index, gather.rows(columns.get(index), positions, kept)));
      return new SortedRows(gathered, edges, kept);
    }
  }
}
