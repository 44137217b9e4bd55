package io.gpuscan.spark;

import static io.gpuscan.sql.GpuFunctions.gpu_cumsum;
import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.udaf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import io.gpuscan.arrow.TestEngine;
import io.gpuscan.spark.internal.config.Setting;
import io.gpuscan.sql.GpuFunctions;
import io.gpuscan.sql.internal.ReportRequest;
import java.io.StringWriter;
import java.util.List;
import org.apache.logging.log4j.LogManager;
import org.apache.logging.log4j.core.Logger;
import org.apache.logging.log4j.core.appender.WriterAppender;
import org.apache.logging.log4j.core.layout.PatternLayout;
import org.apache.spark.sql.AnalysisException;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Encoder;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.expressions.Aggregator;
import org.apache.spark.sql.expressions.Window;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The report, the reasons and the log tell a user what happened, in the user's own words. */
class ReportTest extends ParquetSuite {
  private static final String TOTAL =
      "SELECT *, sum(x) OVER (PARTITION BY k ORDER BY t) AS total FROM d";
  private static final String LATERAL =
      "SELECT * FROM d l JOIN LATERAL (SELECT x FROM d r WHERE r.k = l.k AND r.t <= l.t %s ORDER BY r.t DESC LIMIT 1)";

  @BeforeEach
  void createTable() {
    view("d", "SELECT id % 3 k, id t, id * 2 x FROM range(0, 3000, 1, 2)");
  }

  /** On one line, so that a test need not know where the lines break. */
  private static String report(Dataset<?> query) {
    return GpuFunctions.report(query).replaceAll("\\s+", " ");
  }

  private String report(String query) {
    return report(session.sql(query));
  }

  private String reportAfterRunning(String query) {
    session.sql(query).collectAsList();
    return report(query);
  }

  @Test
  void beforeAnActionItDescribesThePlan() {
    Dataset<Row> query =
        session.sql(
            """
            SELECT lag(x * 2, 3) OVER w AS earlier, 1 + sum(CAST(x AS DECIMAL(8, 2))) OVER w,
                   approx_count_distinct(d.x) OVER w AS kinds
            FROM d WINDOW w AS (PARTITION BY k + 1 ORDER BY t DESC)""");

    assertThat(GpuFunctions.report(query))
        .isEqualTo(
            """
            This query has 1 window, which is partly accelerated.
            It has not run yet. After an action, this report adds what happened.

            Window 1: OVER (PARTITION BY k + 1 ORDER BY t DESC)
              Accelerated    lag(x * 2) AS earlier, sum(CAST(x AS DECIMAL(8,2)))
              Left to Spark  approx_count_distinct(x) AS kinds: the extension has no faster form of this
                             function. Use gpu_count_distinct, which is exact.""");
  }

  @Test
  void itSaysWhichWindowsWouldGain() {
    set(Setting.REWRITE_BUILTINS, false);
    String query =
        "SELECT rank() OVER (ORDER BY t) r, mode(x) OVER (PARTITION BY k), gpu_cummax(x) OVER (ORDER BY x) FROM d";

    assertThat(report(query))
        .startsWith(
            "This query has 3 windows: 1 is accelerated and 2 are left to Spark. 1 of them would gain from setting spark.gpuscan.rewriteBuiltins to true.")
        .contains("Would gain rank() AS r:", "Left to Spark mode(x):", "Accelerated gpu_cummax(x)");

    set(Setting.ENABLED, false);
    assertThat(report(query))
        .contains("gpu_cummax(x): the setting spark.gpuscan.enabled is false")
        .doesNotContain("gain");
  }

  @ParameterizedTest
  @ValueSource(strings = {"collect", "write", "table", "cache", "fixed plan"})
  void afterAnActionItAddsWhatHappened(String action) {
    set("spark.sql.adaptive.enabled", !action.equals("fixed plan"));
    Dataset<Row> query = session.sql(TOTAL);
    switch (action) {
      case "write" -> query.write().format("noop").mode("overwrite").save();
      case "table" -> query.write().option("path", folder + "/t").saveAsTable("reported");
      case "cache" -> query.cache().count();
      default -> query.collectAsList();
    }
    String report = report(query);
    query.unpersist(true);
    session.sql("DROP TABLE IF EXISTS reported");

    assertThat(report)
        .contains("Its latest action took", "Rows 3,000 rows went in.", "Spills None.", "Time ")
        .contains(
            engine == TestEngine.GPU
                ? "Engine GPU."
                : "Engine CPU, because spark.gpuscan.engine is cpu.");
  }

  @Test
  void itFindsTheRunOfAQueryThatIsAnalysedAgain() {
    String query =
        "WITH a AS (SELECT * FROM d WHERE t < %d) SELECT (SELECT max(s) FROM (SELECT sum(x) OVER (ORDER BY t) s FROM a))";

    assertThat(reportAfterRunning(query.formatted(10))).contains("10 rows went in");
    assertThat(report(query.formatted(11))).contains("has not run yet").doesNotContain("Rows");
    session = session.newSession();
    createTable();
    assertThat(report(query.formatted(10))).contains("has not run yet");
  }

  @Test
  void itNeverPassesOffAnotherRunAsThisOne() {
    set(Setting.REWRITE_BUILTINS, false);
    Dataset<Row> query = session.sql(TOTAL);
    query.count();
    assertThat(report(query)).contains("computed none of this");

    query.collectAsList();
    set(Setting.REWRITE_BUILTINS, true);
    query.collectAsList();
    assertThat(report(query)).contains("build the DataFrame again").doesNotContain("Rows");
  }

  @Test
  void itCountsSpillsAndRowsThatALimitDropped() {
    assertThat(
            reportAfterRunning(
                "SELECT * FROM (SELECT *, rank() OVER (PARTITION BY k ORDER BY t) r, sum(x) OVER (PARTITION BY k ORDER BY t ROWS UNBOUNDED PRECEDING) FROM d) WHERE r < 3"))
        .contains("has 1 window", "3,000 rows went in. The limit on the rank dropped");
    useTinyBudgets();
    assertThat(
            reportAfterRunning(
                "SELECT gpu_median(id) OVER (ORDER BY id) FROM range(0, 9000, 1, 1)"))
        .containsPattern("Spills [\\d.]+ KiB went to disk");
  }

  @Test
  void itSaysWhyTheGpuWasNotUsed() {
    set(Setting.ENGINE, "auto");
    assertThat(reportAfterRunning(TOTAL))
        .contains("CPU, because the tasks had fewer than 20,000 rows");

    set(Setting.MIN_GPU_ROWS, 1);
    boolean hasGpu = session.sql("SELECT gpu_info().problem").first().isNullAt(0);
    assertThat(reportAfterRunning(TOTAL))
        .contains(hasGpu ? "Engine GPU." : "CPU, because an executor has no usable GPU");
  }

  @Test
  void itSaysWhichReaderTookTheFiles() {
    String path = write("SELECT /*+ COALESCE(1) */ *, array(x) nested FROM d");
    String query = "SELECT %s, sum(x) OVER (ORDER BY t) FROM files";

    assertThat(report(query.formatted("k"))).contains("The GPU may read the files of table0");
    assertThat(reportAfterRunning(query.formatted("k"))).contains("The GPU read 1 Parquet file.");
    assertThat(reportAfterRunning(query.formatted("nested")))
        .contains("Spark's reader took 1 Parquet file, because a column is nested");
    assertThat(
            report(
                query.formatted("_metadata.file_size").replace("files", "parquet.`" + path + "`")))
        .contains("a _metadata column");
    assertThat(report("SELECT rank() OVER (ORDER BY sum(x)) FROM files GROUP BY k"))
        .contains("OVER (ORDER BY sum(x))", "first pass through a shuffle");
    set(Setting.GPU_READER, false);
    assertThat(reportAfterRunning(query.formatted("k")))
        .contains("because spark.gpuscan.parquet.enabled is false");
  }

  @Test
  void itSaysWhenOnlyTheSortIsOurs() {
    set(Setting.REWRITE_BUILTINS, true);

    assertThat(report("SELECT mode(x) OVER (PARTITION BY k) FROM d"))
        .contains("Left to Spark mode(x):", "sorts the rows for Spark");
  }

  @Test
  void itDescribesAsOfJoins() {
    String query = "SELECT /*+ %s(r) */ * FROM d l JOIN d r ON l.k = r.k AND gpu_asof(l.t, r.t)";

    assertThat(reportAfterRunning(query.formatted("BROADCAST")))
        .contains(
            "1 as-of join, which is accelerated",
            "As-of join 1: on k, t",
            "is broadcast",
            "3,000 rows went in");
    assertThat(reportAfterRunning(query.formatted("MERGE")))
        .contains("As-of join 1: on k, t", "shuffled", "6,000 rows went in")
        .doesNotContain("indow");
  }

  @Test
  void aWindowIsNoJoinWhateverItsColumnsAreCalled() {
    String query =
        "SELECT rank() OVER (ORDER BY t, _side) FROM (SELECT t, tinyint(k % 2) _side FROM d)";

    assertThat(report(query)).contains("1 window, which is accelerated").doesNotContain("join");
  }

  @Test
  void itDescribesSparksOwnAsOfJoins() {
    assumeFalse(isSpark3(), "Spark 3.5 refuses the lateral form.");
    assertThat(report(LATERAL.formatted(""))).contains("1 as-of join, which is accelerated");
    assertThat(report(LATERAL.formatted("AND r.x <> l.x")))
        .contains("1 as-of join, which is left to Spark", "Filter the result by it");
    set(Setting.REWRITE_BUILTINS, false);
    assertThat(report(LATERAL.formatted(""))).contains("written as a lateral subquery Would gain");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          median(make_ym_interval(0, k)) OVER ()            | median                | Cast the argument to a number
          bool_and(k > 0) OVER (PARTITION BY array(k))      | bool_and              | PARTITION BY has a key of type ARRAY<BIGINT>
          count_if(k > 0) OVER (ORDER BY array(k))          | count_if              | ORDER BY has a key of type ARRAY<BIGINT>
          gpu_median(make_ym_interval(0, k)) OVER ()        | gpu_median            | Cast the argument to a number
          array_agg(NULL) OVER ()                           | array_agg             | Cast the argument
          mean(CAST(x AS DECIMAL(38, 0))) OVER ()           | mean                  | at most 28 digits
          size(collect_set(x) OVER (PARTITION BY array(k))) | collect_set           | cannot sort
          approx_percentile(x, 0.5) OVER ()                 | approx_percentile     | fewer than 5000 rows
          my_total(x) OVER ()                               | my_total              | user-defined aggregate
          """)
  void aReasonHasTheNameThatTheUserWrote(String call, String name, String advice) {
    session.udf().register("my_total", udaf(new Total(), Encoders.LONG()));
    Dataset<Row> query = session.sql("SELECT " + call + " FROM d");

    assertThat(query.queryExecution().executedPlan().toString())
        .contains("NotAccelerated " + name + ": ", advice);
    assertThat(report(query)).contains(name + "(", advice);
  }

  @Test
  void aQueryLogsOneLineForWhatItLeavesToSpark() {
    // A line is logged once in an application, so each engine needs lines of its own.
    String mistake = "spark.gpuscan.rewriteBuiltin" + engine.ordinal();
    session.udf().register("total_" + engine, udaf(new Total(), Encoders.LONG()));
    String own =
        "SELECT total_%s(x) OVER (PARTITION BY t), approx_count_distinct(x) OVER (PARTITION BY k) FROM d WHERE t < 9 ORDER BY 1"
            .formatted(engine);

    assertThat(logOf(() -> session.sql(TOTAL).collectAsList())).isEmpty();
    assertThat(logOf(() -> session.sql(own).collectAsList()))
        .singleElement()
        .asString()
        .startsWith("WARN Left to Spark: ")
        .containsIgnoringCase("total_" + engine + ": ")
        .contains("approx_count_distinct: ");
    assertThat(logOf(() -> session.sql(own).collectAsList())).isEmpty();

    set(mistake, true);
    assertThat(logOf(() -> session.range(1).collectAsList()))
        .containsExactly(
            "WARN %s is not a setting, and has no effect. The nearest one is spark.gpuscan.rewriteBuiltins."
                .formatted(mistake));
  }

  @ParameterizedTest
  @CsvSource({
    "spark.gpuscan.rewriteBuiltin, The nearest one is spark.gpuscan.rewriteBuiltins.",
    "spark.gpuScan.rewrite_builtins, The nearest one is spark.gpuscan.rewriteBuiltins.",
    "spark.sql.gpuscan.enabled, The nearest one is spark.gpuscan.enabled.",
    "spark.gpuscan.taskBytes, The nearest one is spark.gpuscan.memory.taskBytes.",
    "spark.gpuscan.parquet.enable, The nearest one is spark.gpuscan.parquet.enabled.",
    "spark.gpuscan.memory.pinnedBytes, was set after Spark had started"
  })
  void aSettingWithNoEffectIsNamed(String key, String warning) {
    set("spark.sql.catalog.gpuscan", "none of ours");
    assertThat(report("SELECT 1")).isEqualTo("This query computes no window and no as-of join.");
    set(key, "1");
    assertThat(report("SELECT 1")).contains("Warning: " + key, warning);
  }

  @Test
  void aNameStaysTextInBothForms() {
    String name = "<img src=x>&\u001b\n%s";
    Dataset<Row> query =
        session.table("d").withColumn(name, gpu_cumsum(col("x")).over(Window.orderBy("t")));

    assertThat(GpuFunctions.report(query)).endsWith("gpu_cumsum(x) AS <img src=x>&  %s");
    assertThat(
            query
                .hint(ReportRequest.HINT)
                .schema()
                .fields()[0]
                .metadata()
                .getString(ReportRequest.HTML))
        .contains(">gpu_cumsum(x) AS &lt;img src=x&gt;&amp;  %s</td>");
  }

  @Test
  void aStatementIsDescribedAndNotRunAgain() {
    session.sql(
        "CREATE TABLE inserted (k LONG, t LONG, x LONG, total LONG) USING parquet LOCATION '%s'"
            .formatted(folder));
    String report = report("INSERT INTO inserted " + TOTAL);
    long rows = session.table("inserted").count();
    session.sql("DROP TABLE inserted");

    assertThat(report).contains("3,000 rows went in");
    assertThat(rows).isEqualTo(3000);
  }

  @Test
  void aTypedDatasetHasAReportToo() {
    assertThat(report(session.sql(TOTAL).selectExpr("total").as(Encoders.LONG())))
        .contains("sum(x) AS total");
  }

  @Test
  void aStreamIsPointedToForeachBatch() {
    Dataset<Row> stream = session.readStream().format("rate").load();

    assertThat(report(stream)).contains("foreachBatch");
    assertThatThrownBy(() -> stream.select(gpu_cumsum(col("value")).over(Window.orderBy("value"))))
        .isInstanceOf(AnalysisException.class)
        .hasMessageContainingAll("gpu_cumsum: ", "foreachBatch");
  }

  @Test
  void withNoAnswerTheErrorSaysWhy() {
    set("spark.sql.optimizer.disableHints", true);
    assertThatThrownBy(() -> report(TOTAL)).hasMessageContaining("disableHints");
  }

  private static List<String> logOf(Runnable action) {
    StringWriter text = new StringWriter();
    WriterAppender appender =
        WriterAppender.createAppender(
            PatternLayout.newBuilder().withPattern("%p %m%n").build(),
            null,
            text,
            "test",
            false,
            true);
    Logger logger = (Logger) LogManager.getLogger("io.gpuscan");
    appender.start();
    logger.addAppender(appender);
    try {
      action.run();
    } finally {
      logger.removeAppender(appender);
    }
    return text.toString().lines().toList();
  }

  /** A user's aggregate. */
  public static final class Total extends Aggregator<Long, Long, Long> {
    @Override
    public Long zero() {
      return 0L;
    }

    @Override
    public Long reduce(Long total, Long value) {
      return total + value;
    }

    @Override
    public Long merge(Long one, Long other) {
      return one + other;
    }

    @Override
    public Long finish(Long total) {
      return total;
    }

    @Override
    public Encoder<Long> bufferEncoder() {
      return Encoders.LONG();
    }

    @Override
    public Encoder<Long> outputEncoder() {
      return Encoders.LONG();
    }
  }
}
