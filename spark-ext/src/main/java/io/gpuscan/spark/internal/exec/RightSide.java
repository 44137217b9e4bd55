package io.gpuscan.spark.internal.exec;

import io.gpuscan.arrow.internal.column.Column;
import io.gpuscan.arrow.internal.column.ColumnType;
import io.gpuscan.arrow.internal.column.TableBuilder;
import io.gpuscan.arrow.internal.column.Workspace;
import io.gpuscan.arrow.internal.runtime.CpuEngine;
import io.gpuscan.arrow.internal.runtime.EngineStream;
import io.gpuscan.arrow.internal.runtime.Memory;
import io.gpuscan.arrow.internal.sort.KeySorter;
import io.gpuscan.arrow.internal.sort.WindowKeys;
import io.gpuscan.spark.internal.payload.Payload;
import io.gpuscan.spark.internal.vectors.Encoding;
import io.gpuscan.spark.internal.vectors.TableReader;
import io.gpuscan.sql.internal.interop.Scala;
import io.gpuscan.sql.internal.interop.Trees;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Iterator;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.physical.BroadcastMode;
import org.apache.spark.sql.types.DataType;
import scala.Option;

/**
 * How the right side of an as-of join is broadcast: the driver sorts it once, and packs it in
 * payloads. Rows with equal keys and times stay in their input order.
 *
 * @param types of its columns: the keys, then a time that is never NULL, and then any others
 * @param keys how many keys there are
 */
public record RightSide(List<DataType> types, int keys) implements BroadcastMode, Serializable {
  /** The most that a payload's numbers take, and about the most that its strings do. */
  private static final int PAYLOAD_BYTES = 1 << 20;

  List<ColumnType> columnTypes() {
    return types.stream().map(type -> Encoding.of(type).columnType()).toList();
  }

  /** Spark broadcasts only arrays of rows and its own hash tables, so each payload is a row. */
  @Override
  public InternalRow[] transform(InternalRow[] rows) {
    if (rows.length == 0) {
      return rows;
    }
    try (EngineStream cpu = CpuEngine.get().openStream(Long.MAX_VALUE)) {
      Column order = order(rows, cpu);
      return pack(
          IntStream.range(0, rows.length).mapToObj(i -> rows[(int) order.bits(i)]).iterator(), cpu);
    }
  }

  @Override
  public InternalRow[] transform(
      scala.collection.Iterator<InternalRow> rows, Option<Object> count) {
    List<InternalRow> all = new ArrayList<>();
    Scala.toJava(rows).forEachRemaining(all::add);
    return transform(all.toArray(InternalRow[]::new));
  }

  @Override
  public BroadcastMode canonicalized() {
    return this;
  }

  @Override
  public String toString() {
    return "SortedForAsOf";
  }

  private Column order(InternalRow[] rows, EngineStream cpu) {
    try (TableBuilder table =
        new TableBuilder(cpu, columnTypes().subList(0, keys + 1), rows.length)) {
      reader(Arrays.asList(rows).iterator(), table, Long.MAX_VALUE).fill();
      BitSet all = new BitSet();
      all.set(0, keys + 1);
      Workspace results = Workspace.in(cpu);
      Column order = results.allocate(ColumnType.INT32, rows.length, false);
      KeySorter.order(
          table.table().uploadTo(cpu, all).columns(),
          rows.length,
          WindowKeys.ascending(keys),
          order,
          cpu,
          results);
      return order;
    }
  }

  private InternalRow[] pack(Iterator<InternalRow> sorted, Memory memory) {
    int rowBytes = columnTypes().stream().mapToInt(ColumnType::width).sum();
    List<InternalRow> payloads = new ArrayList<>();
    try (TableBuilder table =
        new TableBuilder(memory, columnTypes(), Math.max(1, PAYLOAD_BYTES / rowBytes))) {
      TableReader reader = reader(sorted, table, PAYLOAD_BYTES);
      while (reader.fill()) {
        payloads.add(Payload.of(Payload.bytesOf(table.table(), 0)).asRow());
        table.clear();
      }
    }
    return payloads.toArray(InternalRow[]::new);
  }

  /** It reads as many of the first columns as the table has. */
  private TableReader reader(Iterator<InternalRow> rows, TableBuilder table, long maxStringBytes) {
    List<Expression> columns = Trees.fields(types.subList(0, table.columnCount()));
    return new TableReader(columns, rows, 0, table, maxStringBytes);
  }
}
