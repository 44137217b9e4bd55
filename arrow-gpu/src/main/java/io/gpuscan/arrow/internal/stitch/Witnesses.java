package io.gpuscan.arrow.internal.stitch;

import io.gpuscan.arrow.internal.column.Column;
import io.gpuscan.arrow.internal.column.ColumnType;
import io.gpuscan.arrow.internal.column.Table;
import io.gpuscan.arrow.internal.column.TableBuilder;
import io.gpuscan.arrow.internal.function.Carry;
import io.gpuscan.arrow.internal.function.RowStates;
import io.gpuscan.arrow.internal.function.Value;
import io.gpuscan.arrow.internal.function.WindowSpec;
import io.gpuscan.arrow.internal.monoid.Monoid;
import io.gpuscan.arrow.internal.monoid.MonoidSpec;
import io.gpuscan.arrow.internal.runtime.Memory;
import io.gpuscan.arrow.internal.shim.MemoryUtil;
import io.gpuscan.arrow.internal.sort.SortedRows;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * The few rows of a sorted run that a value function could choose from outside it: its first, its
 * last and its extremes. Another task sorts them in with its own rows, as stand-ins for the whole
 * run.
 *
 * @param rows in order; each has the bytes of each column, or null for a NULL or an unread column
 */
public record Witnesses(List<byte[][]> rows) implements Serializable {
  public static final Witnesses NONE = new Witnesses(List.of());

  /** Empty if they would take more than the given bytes. */
  static Optional<Witnesses> choose(WindowSpec spec, SortedRows sorted, long maxBytes) {
    SortedSet<Long> chosen = new TreeSet<>();
    new Needs(spec).witnessed().forEach(value -> candidates(value, sorted).forEach(chosen::add));
    int[] columns = spec.inputColumns().stream().toArray();
    List<byte[][]> rows = new ArrayList<>();
    long bytes = 0;
    for (long position : chosen) {
      byte[][] row = new byte[spec.columns().size()][];
      for (int index : columns) {
        bytes += sorted.column(index).length(position);
        if (bytes > maxBytes) {
          return Optional.empty();
        }
        row[index] =
            sorted.column(index).isValid(position) ? sorted.column(index).bytes(position) : null;
      }
      rows.add(row);
    }
    return Optional.of(new Witnesses(rows));
  }

  private static LongStream candidates(Value value, SortedRows sorted) {
    return value
        .choice()
        .match(
            nth -> candidates(nth, sorted.column(value.column()), sorted.rows()),
            extreme -> candidates(extreme, sorted),
            // It may choose any row, so Needs keeps its key whole.
            lagged -> LongStream.empty());
  }

  private static LongStream candidates(Value.Nth nth, Column column, long rows) {
    return LongStream.range(0, rows)
        .map(step -> nth.fromEnd() ? rows - 1 - step : step)
        .filter(row -> !nth.ignoreNulls() || column.isValid(row))
        .limit(nth.n());
  }

  private static LongStream candidates(Value.Extreme extreme, SortedRows sorted) {
    RowStates states =
        new RowStates(
            MonoidSpec.selection(extreme.max()),
            List.of(sorted.column(extreme.by())),
            Carry.NONE.counted());
    long[] position = new long[2];
    return states.monoid().finish(states.fold(0, sorted.rows()), position) == Monoid.Outcome.VALUE
        ? LongStream.of(position[0])
        : LongStream.empty();
  }

  Witnesses followedBy(Witnesses later) {
    return new Witnesses(Stream.concat(rows.stream(), later.rows.stream()).toList());
  }

  /**
   * Chooses again among these rows, taken as one run, so that joining many pieces keeps them few.
   */
  Witnesses reduced(WindowSpec spec, Memory memory) {
    if (rows.size() < 2) {
      return this;
    }
    try (TableBuilder builder = toTable(spec, memory)) {
      Table table = builder.table();
      Map<Integer, Column> columns = new HashMap<>();
      spec.inputColumns().stream().forEach(index -> columns.put(index, table.column(index)));
      return choose(spec, new SortedRows(columns, null, rows.size()), Long.MAX_VALUE).orElseThrow();
    }
  }

  /** The witnesses as a table, which the caller closes. */
  public TableBuilder toTable(WindowSpec spec, Memory memory) {
    TableBuilder table = new TableBuilder(memory, spec.columns(), rows.size());
    for (byte[][] row : rows) {
      for (int i = 0; i < row.length; i++) {
        if (row[i] == null) {
          table.putNull(i, table.rows());
        } else {
          boolean text = spec.columns().get(i) == ColumnType.BYTES;
          long address =
              text
                  ? table.putString(i, table.rows(), row[i].length)
                  : table.column(i).address(table.rows());
          MemoryUtil.copyToMemory(row[i], 0, address, row[i].length);
        }
      }
      table.addRows(1);
    }
    return table;
  }
}
