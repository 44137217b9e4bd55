package io.gpuscan.arrow.internal.column;

import io.gpuscan.arrow.internal.runtime.EngineStream;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Columns of one length in host memory, or in an engine's once uploaded. Whoever allocated them
 * closes them.
 */
public record Table(List<Column> columns, int rows) implements HostRows {
  public Column column(int index) {
    return columns.get(index);
  }

  /** Queues a copy of all the columns to an engine, whose stream then owns them. */
  public Table uploadTo(EngineStream stream) {
    return new Table(columns.stream().map(column -> column.uploadTo(stream)).toList(), rows);
  }

  @Override
  public Uploaded uploadTo(EngineStream stream, BitSet indices) {
    Map<Integer, Column> uploaded = new HashMap<>();
    indices.stream().forEach(index -> uploaded.put(index, column(index).uploadTo(stream)));
    return new Uploaded(uploaded, uploaded.values().stream().mapToLong(Column::byteSize).sum());
  }
}
