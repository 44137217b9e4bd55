package io.gpuscan.spark;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpuscan.arrow.TestEngine;
import io.gpuscan.spark.internal.config.Setting;
import io.gpuscan.spark.internal.parquet.Decoder;
import io.gpuscan.spark.internal.resources.Metric;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.DataFrameWriter;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** Compares our Parquet reader with Spark's. The CPU engine runs the host build of the kernels. */
abstract class ParquetSuite extends EngineSuite {
  /** All the rows tie, so their numbers are their places in the input. */
  protected static final String NUMBERED =
      "SELECT gpu_cumsum(1) OVER (ORDER BY 0 " + Sql.FORWARD + ") place, * FROM files";

  @TempDir protected Path folder;
  private int tables;

  @BeforeEach
  protected void decodeOnTheCpuToo() throws InterruptedException {
    if (engine == TestEngine.CPU) {
      Decoder.useOnCpu(HostDecoders.get());
    }
    set(Setting.REWRITE_BUILTINS, true);
    set("spark.sql.parquet.columnarReaderBatchSize", 100);
    set("spark.sql.datetime.java8API.enabled", true);
  }

  @AfterEach
  protected void stopDecodingOnTheCpu() {
    Decoder.useOnCpu(null);
  }

  /** Writes a table, and makes it the view {@code files}. Each option is a name, = and a value. */
  protected String write(String query, String... options) {
    String path = folder.resolve("table" + tables++).toString();
    DataFrameWriter<Row> writer = session.sql(query).write();
    Stream.of(options)
        .map(option -> option.split("="))
        .forEach(pair -> writer.option(pair[0], pair[1]));
    writer.parquet(path);
    session.read().parquet(path).createOrReplaceTempView("files");
    return path;
  }

  /** The query gives the same bits on both readers. Returns how it ran on ours. */
  protected QueryAssert assertLikeSparksReader(String query) {
    QueryAssert result = assertThatQuery(query).runsAsPrefixScan();
    assertThat(exactly(result.rows())).containsExactlyElementsOf(exactly(onSparksReader(query)));
    return result;
  }

  protected List<Row> onSparksReader(String query) {
    set(Setting.GPU_READER, false);
    try {
      QueryAssert result = assertThatQuery(query);
      assertThat(result.metric(Metric.DECODED_ROWS)).isZero();
      return result.rows();
    } finally {
      set(Setting.GPU_READER, true);
    }
  }

  /** Every row of the view was decoded by our kernels, and is right. */
  protected QueryAssert assertDecodesAll() {
    QueryAssert result = assertLikeSparksReader(NUMBERED);
    assertThat(result.metric(Metric.DECODED_ROWS))
        .as(readers(result))
        .isEqualTo(result.rows().size());
    return result;
  }

  /** The view's one file goes to Spark's reader for this reason. */
  protected QueryAssert assertLeftToSpark(Metric reason) {
    QueryAssert result = assertLikeSparksReader(NUMBERED);
    assertThat(readers(result)).isEqualTo(reason.key() + "=1");
    return result;
  }

  /** The counts of files that are not zero. */
  protected static String readers(QueryAssert result) {
    return EnumSet.range(Metric.GPU_FILES, Metric.FILES_NOT_DECODED).stream()
        .filter(metric -> result.metric(metric) > 0)
        .map(metric -> metric.key() + "=" + result.metric(metric))
        .collect(Collectors.joining(" "));
  }

  protected static List<String> exactly(List<Row> rows) {
    return rows.stream()
        .map(
            row -> Arrays.deepToString(IntStream.range(0, row.size()).mapToObj(row::get).toArray()))
        .sorted()
        .toList();
  }
}
