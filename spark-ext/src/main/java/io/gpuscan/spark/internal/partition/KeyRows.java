package io.gpuscan.spark.internal.partition;

import io.gpuscan.arrow.internal.column.ColumnType;
import io.gpuscan.arrow.internal.column.Table;
import io.gpuscan.arrow.internal.column.TableBuilder;
import io.gpuscan.arrow.internal.function.WindowSpec;
import io.gpuscan.arrow.internal.runtime.Memory;
import java.util.BitSet;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;

/**
 * A table of the keys of chosen rows. It has the columns of the rows it is taken from, NULL but for
 * the keys, so one sort order serves both. After them come extra columns of numbers.
 */
public final class KeyRows {
  private final TableBuilder builder;
  private final BitSet keys;
  private final int columns;

  public KeyRows(WindowSpec spec, Memory memory, int capacity, int extraColumns) {
    columns = spec.columns().size();
    keys = columnsOf(spec);
    builder = new TableBuilder(memory, types(spec, extraColumns), capacity);
  }

  /** The key columns, which are the only ones that it copies. */
  static BitSet columnsOf(WindowSpec spec) {
    BitSet keys = new BitSet();
    spec.keys().all().forEach(key -> keys.set(key.column()));
    return keys;
  }

  public static List<ColumnType> types(WindowSpec spec, int extraColumns) {
    return Stream.concat(
            spec.columns().stream(), Collections.nCopies(extraColumns, ColumnType.INT64).stream())
        .toList();
  }

  /** The table so far. This class does not close it, so its user must. */
  public TableBuilder builder() {
    return builder;
  }

  public void add(Table table, int row, int maxStringBytes, long... extras) {
    if (builder.freeRows() == 0) {
      throw new IllegalStateException("No room for more than " + builder.rows() + " keys.");
    }
    for (int i = 0; i < columns; i++) {
      if (keys.get(i)) {
        builder.putValue(i, table.column(i), row, maxStringBytes);
      } else {
        builder.putNull(i, builder.rows());
      }
    }
    for (int i = 0; i < extras.length; i++) {
      builder.column(columns + i).setBits(builder.rows(), extras[i]);
    }
    builder.addRows(1);
  }
}
