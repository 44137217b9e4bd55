package io.gpuscan.arrow.internal.function;

import io.gpuscan.arrow.internal.column.Column;
import io.gpuscan.arrow.internal.column.HostRows;
import io.gpuscan.arrow.internal.column.Table;
import io.gpuscan.arrow.internal.runtime.EngineStream;
import java.util.BitSet;

/**
 * Rows in host memory that are already in a window's order. A step can return these same columns,
 * so it uploads only those that the functions read, and downloads only the results.
 *
 * @param edges as in {@link SortedRows}, for the window's keys
 */
public record SortedTable(Table table, Column edges) implements HostRows {
  @Override
  public int rows() {
    return table.rows();
  }

  @Override
  public Uploaded uploadTo(EngineStream stream, BitSet indices) {
    return table.uploadTo(stream, indices);
  }
}
