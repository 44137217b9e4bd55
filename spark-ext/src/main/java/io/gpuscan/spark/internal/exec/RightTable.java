package io.gpuscan.spark.internal.exec;

import io.gpuscan.arrow.internal.column.ColumnType;
import io.gpuscan.arrow.internal.column.Table;
import io.gpuscan.arrow.internal.column.TableBuilder;
import io.gpuscan.arrow.internal.runtime.CpuEngine;
import io.gpuscan.arrow.internal.runtime.EngineStream;
import io.gpuscan.spark.internal.payload.Payload;
import io.gpuscan.spark.internal.resources.TaskScope;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.InternalRow;

/**
 * A broadcast {@link RightSide} as columns. An executor has one copy, which lasts while any of its
 * tasks reads it. Like Spark's own broadcasts, it counts against no task's memory.
 */
final class RightTable {
  private static final Map<InternalRow[], RightTable> OPEN = new IdentityHashMap<>();

  /** The lock of {@link #OPEN} protects it. */
  private int readers;

  private EngineStream memory;
  private Table table;

  private RightTable() {}

  /** The table is good until the scope closes. */
  static Table borrow(InternalRow[] payloads, List<ColumnType> types, TaskScope scope) {
    RightTable shared;
    synchronized (OPEN) {
      shared = OPEN.computeIfAbsent(payloads, unused -> new RightTable());
      shared.readers++;
    }
    scope.onClose(() -> shared.giveBack(payloads));
    return shared.unpacked(Stream.of(payloads).map(Payload::of).toList(), types);
  }

  /** Tasks wait here for their own join's table only. */
  private synchronized Table unpacked(List<Payload> payloads, List<ColumnType> types) {
    if (table == null) {
      free();
      memory = CpuEngine.get().openStream(Long.MAX_VALUE);
      long[] strings = new long[types.size()];
      payloads.stream()
          .flatMap(payload -> payload.runs(types).stream())
          .forEach(run -> strings[run.column()] += run.text().bytes());
      TableBuilder builder =
          new TableBuilder(memory, types, payloads.stream().mapToInt(Payload::rows).sum(), strings);
      payloads.forEach(payload -> payload.appendTo(builder));
      table = builder.table();
    }
    return table;
  }

  private void giveBack(InternalRow[] payloads) {
    synchronized (OPEN) {
      if (--readers > 0) {
        return;
      }
      OPEN.remove(payloads);
    }
    free();
  }

  private synchronized void free() {
    if (memory != null) {
      memory.close();
    }
  }
}
