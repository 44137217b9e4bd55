package io.gpuscan.spark.internal.exec;

import io.gpuscan.arrow.internal.column.Column;
import io.gpuscan.arrow.internal.column.ColumnType;
import io.gpuscan.arrow.internal.column.Table;
import io.gpuscan.arrow.internal.column.TableBuilder;
import io.gpuscan.arrow.internal.column.Workspace;
import io.gpuscan.arrow.internal.function.Evaluated;
import io.gpuscan.arrow.internal.function.SortedTable;
import io.gpuscan.arrow.internal.function.WindowSpec;
import io.gpuscan.arrow.internal.function.WindowStep;
import io.gpuscan.spark.internal.interop.Pull;
import io.gpuscan.spark.internal.payload.Payload;
import io.gpuscan.spark.internal.resources.Metric;
import io.gpuscan.spark.internal.resources.TaskScope;
import java.util.Iterator;
import java.util.Optional;
import java.util.function.Function;

/** A task's rows as whole columns in host memory, most of them left by the window below. */
final class InheritedRows implements AutoCloseable {
  private static final long MAX_PAYLOAD_BYTES = 512 << 10;

  /** An origin that sorts these rows before those of any input partition. */
  private static final int ORIGIN = -1;

  private final WindowSpec spec;
  private final Table table;
  private final Column edges;
  private final Workspace owned;
  private final TaskScope scope;
  private long reserved;
  private int packed;

  /**
   * It owns the workspace, which owns the columns.
   *
   * @param edges null unless the rows are in the window's order
   */
  InheritedRows(WindowSpec spec, Table table, Column edges, Workspace owned, TaskScope scope) {
    this.spec = spec;
    this.table = table;
    this.edges = edges;
    this.owned = owned;
    this.scope = scope;
    reserved = scope.reserveSpare(table.columns().stream().mapToLong(Column::byteSize).sum());
  }

  /** Empty if the rows are too many for one step. The results may take over some columns. */
  Optional<Held<Evaluated>> evaluate(EngineRunner runner, Function<WindowStep, Evaluated> call) {
    long text = table.columns().stream().mapToLong(Column::textBytes).sum();
    Optional<Held<Evaluated>> results =
        runner.run(
            edges == null ? table : new SortedTable(table, edges),
            spec.workingBytes(table.rows(), text),
            call);
    if (results.isPresent()) {
      owned.handOver(results.get().value().columns(), results.get().workspace());
      scope.metrics().add(runner.lastEngineRows(), table.rows());
      scope.metrics().add(Metric.INHERITED_ROWS, table.rows());
      scope.metrics().add(Metric.PRESORTED_ROWS, edges == null ? 0 : table.rows());
    }
    return results;
  }

  /** Packs the rows, so that they can be spilled and divided. It closes after the last. */
  Iterator<Payload> toPayloads() {
    return new Pull<>(this::nextPayload);
  }

  private Payload nextPayload() {
    if (packed == table.rows()) {
      close();
      return null;
    }
    long bytes = Math.min(MAX_PAYLOAD_BYTES, scope.conf().taskBytes() / 16);
    int rows = (int) Math.max(1, bytes / spec.columns().stream().mapToInt(ColumnType::width).sum());
    try (TableBuilder part = new TableBuilder(scope.memory(), spec.columns(), rows)) {
      int first = packed;
      for (; packed < table.rows() && part.freeRows() > 0 && part.stringBytes() < bytes; packed++) {
        for (int i = 0; i < part.columnCount(); i++) {
          part.putValue(i, table.column(i), packed, Integer.MAX_VALUE);
        }
        part.addRows(1);
      }
      Payload payload = Payload.of(Payload.bytesOf(part.table(), ORIGIN));
      payload.setPosition(first);
      return payload;
    }
  }

  @Override
  public void close() {
    owned.close();
    scope.release(reserved);
    reserved = 0;
  }
}
