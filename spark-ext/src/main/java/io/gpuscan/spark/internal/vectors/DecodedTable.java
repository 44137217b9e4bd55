package io.gpuscan.spark.internal.vectors;

import io.gpuscan.arrow.internal.column.Column;
import io.gpuscan.arrow.internal.column.Table;
import io.gpuscan.arrow.internal.column.Workspace;
import io.gpuscan.arrow.internal.runtime.CpuEngine;
import io.gpuscan.arrow.internal.runtime.Engine;
import io.gpuscan.arrow.internal.runtime.EngineStream;
import io.gpuscan.spark.internal.resources.Metric;
import io.gpuscan.spark.internal.resources.TaskScope;

/**
 * Rows of a file in an engine's memory. A column comes to the host, whole, when something first
 * reads it there. The reader that made the table closes it when it is asked for the batch after the
 * table's last.
 */
public final class DecodedTable implements AutoCloseable {
  private final Table table;
  private final Engine engine;
  private final EngineStream stream;
  private final TaskScope scope;
  private final Column[] downloaded;
  private final Workspace host;
  private long reserved;
  private boolean closed;

  /** It owns the columns, which must be complete. The stream and the scope are the reader's. */
  public DecodedTable(Table table, Engine engine, EngineStream stream, TaskScope scope) {
    this.table = table;
    this.engine = engine;
    this.stream = stream;
    this.scope = scope;
    downloaded = new Column[table.columns().size()];
    host = Workspace.in(scope.memory(engine));
  }

  public int rows() {
    return table.rows();
  }

  public long bytes() {
    return table.columns().stream().mapToLong(Column::byteSize).sum();
  }

  public Engine engine() {
    return engine;
  }

  /**
   * A column for an engine to read, which is this table's own or the CPU's. For the CPU it is
   * downloaded on first use.
   */
  public Column column(int index, Engine reader) {
    if (closed || scope.isClosed()) {
      throw new IllegalStateException("Decoded rows were read after their reader had moved on.");
    }
    if (reader == engine) {
      return table.column(index);
    }
    if (downloaded[index] == null) {
      Column column = table.column(index);
      reserved += scope.reserveSpare(column.byteSize());
      Column copy = host.download(column, table.rows(), stream);
      stream.synchronize();
      downloaded[index] = copy;
      scope.metrics().add(Metric.DOWNLOADED_BYTES, column.byteSize());
    }
    return downloaded[index];
  }

  /** Any thread may call this, and it fails if the task has ended. */
  void copy(int index, int from, int rows, BatchVector target) {
    scope
        .guard()
        .run(
            () -> {
              target.load(column(index, CpuEngine.get()), from, rows);
              return null;
            });
  }

  @Override
  public void close() {
    closed = true;
    table.columns().forEach(Column::close);
    host.close();
    scope.release(reserved);
  }
}
