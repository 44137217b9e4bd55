package io.gpuscan.spark.internal.rapids;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpuscan.arrow.internal.column.Table;
import io.gpuscan.arrow.internal.shim.MemoryUtil;
import io.gpuscan.spark.SparkSuite;
import io.gpuscan.spark.internal.config.Setting;
import io.gpuscan.spark.internal.config.TaskConf;
import io.gpuscan.spark.internal.interop.TaskRdd;
import io.gpuscan.spark.internal.plan.PrefixScanExec;
import io.gpuscan.spark.internal.resources.Metric;
import io.gpuscan.spark.internal.resources.Metrics;
import io.gpuscan.spark.internal.resources.TaskScope;
import io.gpuscan.sql.internal.interop.Scala;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.List;
import java.util.function.LongConsumer;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.apache.spark.unsafe.Platform;
import org.junit.jupiter.api.Test;

/** The buffers that RAPIDS would get. The benchmark's {@code --pair} runs RAPIDS itself. */
class UploadsTest extends SparkSuite {
  /** The widths of cuDF's types for the columns of the query. */
  private static final int[] WIDTHS = {8, 0, 4, 8, 8};

  @Test
  void aWindowsRowsArriveInSeveralTablesInCudfsLayout() {
    set(Setting.TASK_BYTES, "200k");
    PrefixScanExec window =
        assertThatQuery(
                """
                SELECT *, gpu_cumsum(1) OVER (ORDER BY id) FROM (
                  SELECT id, IF(id % 7 = 0, NULL, repeat('é', int(id % 4))) s,
                    IF(id % 70 = 69, NULL, cast(-id AS DECIMAL(9, 2))) short, cast(id AS DECIMAL(10, 2)) long
                  FROM range(0, 1000, 1, 1))""")
            .operators(PrefixScanExec.class)
            .get(0);
    List<DataType> types = Scala.list(window.output()).stream().map(Attribute::dataType).toList();
    TaskConf conf = TaskConf.of(window.conf(), window.sparkContext());
    Metrics metrics = new Metrics(window.sparkContext(), EnumSet.of(Metric.PEAK_BYTES));
    TaskRdd<ColumnarBatch, List<String>> tables =
        new TaskRdd<>(
            window.executeColumnar(),
            List.class,
            (partition, batches, context) ->
                new Uploads<>(
                    batches, types, new TaskScope(context, conf, metrics), UploadsTest::read));

    List<List<String>> read = TaskRdd.collect(tables, IntStream.of(0));

    assertThat(read).hasSizeGreaterThan(2);
    assertThat(read.stream().flatMap(List::stream))
        .containsExactlyElementsOf(IntStream.range(0, 1000).mapToObj(UploadsTest::row).toList());
  }

  private static String row(int id) {
    String text = id % 7 == 0 ? null : "é".repeat(id % 4);
    return Arrays.asList(id, text, id % 70 == 69 ? null : -100 * id, 100 * id, id + 1).toString();
  }

  private static List<String> read(Table table) {
    List<List<Object>> columns =
        IntStream.range(0, WIDTHS.length)
            .mapToObj(i -> values(new CudfColumn(table.column(i), table.rows(), WIDTHS[i])))
            .toList();
    return IntStream.range(0, table.rows())
        .mapToObj(row -> columns.stream().map(column -> column.get(row)).toList().toString())
        .toList();
  }

  private static List<Object> values(CudfColumn column) {
    ByteBuffer data = written(column.dataBytes(), column::writeData);
    ByteBuffer offsets =
        column.isText() ? written(column.offsetBytes(), column::writeOffsets) : null;
    ByteBuffer bitmap =
        column.nulls() > 0 ? written(column.bitmapBytes(), column::writeBitmap) : null;
    List<Object> values = new ArrayList<>();
    for (int row = 0; row < column.rows(); row++) {
      if (bitmap != null && (bitmap.get(row / 8) >> row % 8 & 1) == 0) {
        values.add(null);
      } else if (offsets != null) {
        int start = offsets.getInt(4 * row);
        int length = offsets.getInt(4 * row + 4) - start;
        values.add(new String(data.array(), start, length, StandardCharsets.UTF_8));
      } else {
        values.add(column.width() == 4 ? data.getInt(4 * row) : data.getLong(8 * row));
      }
    }
    assertThat(column.nulls()).isEqualTo(values.stream().filter(value -> value == null).count());
    assertThat(column.bitmapBytes() % 64).isZero();
    return values;
  }

  private static ByteBuffer written(long size, LongConsumer write) {
    byte[] bytes = new byte[(int) size];
    long address = Platform.allocateMemory(size);
    try {
      write.accept(address);
      MemoryUtil.copyFromMemory(address, bytes, 0, bytes.length);
    } finally {
      Platform.freeMemory(address);
    }
    return ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
  }
}
