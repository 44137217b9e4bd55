package io.gpuscan.arrow.internal.sort;

import io.gpuscan.arrow.internal.column.Column;
import io.gpuscan.arrow.internal.column.Workspace;
import io.gpuscan.arrow.internal.runtime.EngineStream;
import java.util.HashMap;
import java.util.Map;

/**
 * Rows in the order of a window's keys. Whoever made the columns closes them.
 *
 * @param columns by their index in the input; those that nobody asked for are missing
 * @param edges a byte of flags for each row, which say how it differs from the row before. The
 *     first row has none set.
 */
public record SortedRows(Map<Integer, Column> columns, Column edges, long rows) {
  /** Set where the partition keys or the order keys change. */
  public static final byte PEER_EDGE = 1;

  /** Set where the partition keys change. */
  public static final byte KEY_EDGE = 2;

  public Column column(int index) {
    return columns.get(index);
  }

  /** Queues a copy from an engine's memory. */
  public SortedRows download(Workspace host, EngineStream stream) {
    Map<Integer, Column> copies = new HashMap<>();
    columns.forEach((index, column) -> copies.put(index, host.download(column, rows, stream)));
    return new SortedRows(copies, host.download(edges, rows, stream), rows);
  }
}
