package io.gpuscan.arrow.internal.function;

import static java.lang.Double.doubleToRawLongBits;
import static org.assertj.core.api.Assertions.assertThat;

import io.gpuscan.arrow.TestEngine;
import io.gpuscan.arrow.internal.column.Column;
import io.gpuscan.arrow.internal.column.ColumnType;
import io.gpuscan.arrow.internal.column.Pager;
import io.gpuscan.arrow.internal.column.Table;
import io.gpuscan.arrow.internal.column.TableBuilder;
import io.gpuscan.arrow.internal.column.Workspace;
import io.gpuscan.arrow.internal.runtime.CpuEngine;
import io.gpuscan.arrow.internal.runtime.Engine;
import io.gpuscan.arrow.internal.runtime.EngineStream;
import io.gpuscan.arrow.internal.runtime.HostMemory;
import io.gpuscan.arrow.internal.shim.MemoryUtil;
import io.gpuscan.arrow.internal.sort.SortKey;
import io.gpuscan.arrow.internal.sort.SortedRows;
import io.gpuscan.arrow.internal.sort.SortedStore;
import io.gpuscan.arrow.internal.sort.WindowKeys;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** Builds tables from Java values, and sorts or evaluates them on one engine. */
@ParameterizedClass(name = "{0}")
@EnumSource(TestEngine.class)
abstract class EngineFixture {
  @Parameter TestEngine choice;

  Engine engine;
  private BufferAllocator allocator;
  HostMemory host;

  @BeforeEach
  void open() {
    engine = choice.get();
    allocator = new RootAllocator();
    host = engine.openHostMemory(allocator);
  }

  @AfterEach
  void close() {
    if (engine != null) {
      host.close();
      allocator.close();
      assertThat(engine.bytesInUse()).isZero();
    }
  }

  /** Values are null, Long, Double, BigInteger or byte[]. */
  Table table(List<ColumnType> types, List<Object[]> rows) {
    TableBuilder table = new TableBuilder(host, types, rows.size());
    for (Object[] values : rows) {
      int row = table.rows();
      for (int i = 0; i < values.length; i++) {
        Column column = table.column(i);
        if (values[i] == null) {
          table.putNull(i, row);
        } else if (values[i] instanceof byte[] bytes) {
          MemoryUtil.copyToMemory(bytes, 0, table.putString(i, row, bytes.length), bytes.length);
        } else if (values[i] instanceof BigInteger big) {
          column.setBits(row, big.longValue(), big.shiftRight(64).longValue());
        } else if (values[i] instanceof Double x) {
          boolean narrow = types.get(i) == ColumnType.FLOAT32;
          column.setBits(
              row, narrow ? Float.floatToRawIntBits(x.floatValue()) : doubleToRawLongBits(x));
        } else {
          column.setBits(row, (Long) values[i]);
        }
      }
      table.addRows(1);
    }
    return table.table();
  }

  static Object value(Column column, int row) {
    if (!column.isValid(row)) {
      return null;
    }
    return switch (column.type()) {
      case BYTES -> column.bytes(row);
      case FLOAT32, FLOAT64 -> column.real(row);
      case INT128 ->
          new BigInteger(
              ByteBuffer.allocate(16)
                  .putLong(column.highBits(row))
                  .putLong(column.bits(row))
                  .array());
      default -> column.bits(row);
    };
  }

  static List<Object> values(Column column, int rows) {
    return IntStream.range(0, rows).mapToObj(row -> value(column, row)).toList();
  }

  <T> T on(Engine chosen, WindowSpec spec, Table table, Function<WindowStep, T> call) {
    try (EngineStream stream = chosen.openStream(Long.MAX_VALUE)) {
      return call.apply(new WindowStep(spec, table, stream, Workspace.in(host)));
    }
  }

  Evaluated evaluate(WindowSpec spec, Table table) {
    return on(engine, spec, table, step -> step.evaluate(Carry.NONE));
  }

  Table sorted(Table table, List<SortKey> keys) {
    WindowSpec spec = sorting(table, keys);
    SortedRows sorted = on(engine, spec, table, step -> step.sort(spec.allColumns()));
    return new Table(spec.allColumns().stream().mapToObj(sorted::column).toList(), table.rows());
  }

  /** Evaluates one key in columns that are paged through the fewest frames. */
  Evaluated evaluatePaged(WindowSpec spec, Table table) {
    Pager.Disk heap =
        new Pager.Disk() {
          @Override
          public Supplier<byte[]> write(byte[] page) {
            return () -> page;
          }

          @Override
          public void close() {}
        };
    Workspace paged = Workspace.pagedBy(new Pager(host, 0, heap));
    SortedStore store = new SortedStore(spec.keys(), paged);
    store.append(on(engine, spec, table, step -> step.sort(spec.allColumns())));
    try (EngineStream cpu = CpuEngine.get().openStream(Long.MAX_VALUE)) {
      return Evaluator.evaluate(spec, store.rows(), Carry.NONE, cpu, paged, paged);
    }
  }

  static WindowSpec sorting(Table table, List<SortKey> keys) {
    return new WindowSpec(
        table.columns().stream().map(Column::type).toList(),
        new WindowKeys(List.of(), keys, List.of()),
        List.of(),
        List.of());
  }
}
