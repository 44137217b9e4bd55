package io.gpuscan.spark;

import static io.gpuscan.sql.GpuFunctions.gpu_cumsum;
import static io.gpuscan.sql.internal.interop.Scala.list;
import static org.apache.spark.sql.functions.broadcast;
import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.expr;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.gpuscan.spark.internal.config.Setting;
import io.gpuscan.spark.internal.plan.Plans;
import io.gpuscan.spark.internal.plan.PrefixScanExec;
import io.gpuscan.spark.internal.resources.Metric;
import io.gpuscan.sql.GpuFunctions;
import io.gpuscan.sql.internal.interop.Trees;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateExpression;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateFunction;
import org.apache.spark.sql.execution.ColumnarToRowExec;
import org.apache.spark.sql.execution.FileSourceScanExec;
import org.apache.spark.sql.execution.RowToColumnarExec;
import org.apache.spark.sql.execution.SortExec;
import org.apache.spark.sql.execution.exchange.ReusedExchangeExec;
import org.apache.spark.sql.execution.window.WindowExec;
import org.apache.spark.sql.execution.window.WindowGroupLimitExec;
import org.apache.spark.sql.expressions.Window;
import org.apache.spark.sql.expressions.WindowSpec;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Which operators run, and how many shuffles they need. */
@ParameterizedClass(name = "adaptive {0}")
@ValueSource(booleans = {true, false})
class WindowPlanTest extends SparkSuite {
  private static final String TOTAL =
      "SELECT id, k, x, gpu_cumsum(x) OVER (PARTITION BY k ORDER BY id) c FROM d";
  private static final String GLOBAL =
      "SELECT id, k, gpu_cumsum(x) OVER (ORDER BY id DESC) c FROM d";

  @Parameter boolean adaptive;

  @BeforeEach
  void loadTable() {
    set("spark.sql.adaptive.enabled", adaptive);
    set("spark.sql.autoBroadcastJoinThreshold", -1);
    set(Setting.PIECE_BYTES, "20k");
    view("d", "SELECT id, IF(id % 2 = 0, 0, id % 13) k, id * 7 % 10 x FROM range(0, 2000, 1, 3)");
  }

  @Test
  void functionsOverOneWindowShareOneShuffleAndNoSparkSort() {
    String query =
        "SELECT id, gpu_cumsum(x) OVER (%1$s), gpu_cummax(x) OVER (%1$s %2$s), gpu_cummin(id) OVER (%1$s %3$s) FROM d"
            .formatted("PARTITION BY k ORDER BY id", Sql.REVERSE, Sql.FORWARD_EXCLUSIVE);

    QueryAssert result = assertThatQuery(query).runsAsPrefixScan().matches(Sql.builtin(query));

    assertThat(result.operators(PrefixScanExec.class)).hasSize(1);
    assertThat(result.shuffles()).isOne();
    assertThat(result.operators(SortExec.class)).isEmpty();
    assertThat(result.operators(RowToColumnarExec.class)).isEmpty();
    assertThat(result.plan())
        .contains("PrefixScan [gpu_cumsum(x", "unboundedfollowing", ", spread");
  }

  @Test
  void aColumnarSourceNeverBecomesRowsOnTheWayIn(@TempDir Path folder) {
    session.table("d").write().mode("overwrite").parquet(folder.toString());
    session.read().parquet(folder.toString()).createOrReplaceTempView("d");
    String query = "SELECT x AS y, id, gpu_cumsum(x) OVER (PARTITION BY k ORDER BY id) FROM d";

    QueryAssert result = assertThatQuery(query).runsAsPrefixScan().matches(Sql.builtin(query));

    assertThat(Plans.operators(result.operators(PrefixScanExec.class).get(0)))
        .noneMatch(ColumnarToRowExec.class::isInstance)
        .anyMatch(FileSourceScanExec.class::isInstance);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT k, max(c), count(*) FROM (#) GROUP BY k",
        "SELECT id, gpu_cummax(c) OVER (PARTITION BY k ORDER BY x, id DESC) FROM (#)",
        "SELECT id, c, sum(c) OVER (PARTITION BY k) FROM (#)",
        "SELECT a.id, a.c, b.id FROM (#) a JOIN (SELECT id, id % 13 k FROM range(0, 40, 1, 2)) b ON a.k = b.k",
        "SELECT a.id, a.c, b.n FROM (#) a FULL JOIN (SELECT k, count(*) n FROM d GROUP BY k) b ON a.k = b.k",
        "SELECT id, c FROM (SELECT /*+ REPARTITION(4, k) */ * FROM (#))",
        "SELECT id, gpu_cumsum(x) OVER (PARTITION BY k ORDER BY id) FROM (SELECT /*+ REPARTITION(3, k) */ * FROM d)",
        "SELECT k, x, gpu_cumsum(sum(id)) OVER (PARTITION BY k ORDER BY x) FROM d GROUP BY k, x",
        "SELECT id, gpu_cumsum(x) OVER w, approx_count_distinct(x) OVER w, ntile(3) OVER w, gpu_cumsum(x) OVER w - lag(x, 2) OVER w,"
            + " avg(x) OVER (PARTITION BY k ORDER BY id ROWS 3 PRECEDING) FROM d WINDOW w AS (PARTITION BY k ORDER BY id)",
        "SELECT id, gpu_cumsum(x) OVER w, approx_count_distinct(x) OVER w FROM d WINDOW w AS (ORDER BY id)",
        "SELECT id, c, lag(c) OVER (ORDER BY k, id) FROM (SELECT id, k, gpu_cumsum(x) OVER (ORDER BY id) c FROM d)"
      })
  void needsNoMoreShufflesThanSpark(String template) {
    String query = template.replace("#", TOTAL);

    QueryAssert result =
        assertThatQuery(query).usesPrefixScan().matchesWithNoMoreShuffles(Sql.builtin(query));

    assertThat(result.metric(Metric.PIECES)).as("a key that is relied on stays whole").isZero();
    assertThat(result.operators(WindowExec.class))
        .noneMatch(stock -> stock.toString().lines().findFirst().orElseThrow().contains("gpu_"));
  }

  /** RAPIDS walks the expressions of every operator, and throws at an aggregate in one of ours. */
  @Test
  void ourOperatorShowsItsColumnsToOtherPluginsButNoFunction() {
    set(Setting.REWRITE_BUILTINS, true);
    String query =
        "SELECT gpu_cumsum(x) OVER w, avg(x) OVER w, rank() OVER w, max((SELECT min(x) FROM d)) OVER w FROM d WINDOW w AS (PARTITION BY k ORDER BY id)";

    QueryAssert result = assertThatQuery(query).runsAsPrefixScan().matches(Sql.builtin(query));

    PrefixScanExec scan = result.operators(PrefixScanExec.class).get(0);
    assertThat(list(scan.expressions()).stream().flatMap(Trees::all))
        .noneMatch(
            node -> node instanceof AggregateExpression || node instanceof AggregateFunction);
    assertThat(list(scan.references().toSeq()))
        .extracting(Attribute::name)
        .contains("x", "k", "id");
  }

  /** The limit only ends a run whose time doubles with each window. */
  @ParameterizedTest
  @ValueSource(strings = {"PARTITION BY k ORDER BY id * # % 101, id", "ORDER BY id * # % 101, id"})
  @Timeout(value = 300, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
  void aTallStackOfWindowsIsPlannedAndRun(String window) {
    session.conf().unset(Setting.PIECE_BYTES.key());
    view("d", "SELECT id, id % 3 k, id % 7 x FROM range(0, 100, 1, 2)");
    String query =
        IntStream.rangeClosed(1, 30)
            .mapToObj(i -> "gpu_cumsum(x) OVER (%s)".formatted(window.replace("#", "" + i)))
            .collect(Collectors.joining(", ", "SELECT *, ", " FROM d"));

    assertThatQuery(query).runsAsPrefixScan().matches(Sql.builtin(query));
  }

  @Test
  void aGlobalWindowLeavesInOrder() {
    assertThatQuery(GLOBAL).runsAsPrefixScan().splitsKeys().matchesInOrder(Sql.builtin(GLOBAL));

    QueryAssert sorted =
        assertThatQuery(GLOBAL + " ORDER BY id DESC")
            .splitsKeys()
            .matchesInOrder(Sql.builtin(GLOBAL));
    assertThat(sorted.shuffles()).isOne();
    for (String query :
        List.of(
            GLOBAL + " ORDER BY id",
            GLOBAL + " LIMIT 700",
            "SELECT sum(c) FROM (" + GLOBAL + " LIMIT 700)")) {
      assertThatQuery(query).runsAsPrefixScan().matchesInOrder(Sql.builtin(query));
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"id, c", "id, explode(array(c, k))"})
  void coalescingAGlobalWindowKeepsItsOrder(String columns) {
    String query =
        "SELECT /*+ COALESCE(2) */ %s FROM (%s) WHERE c %% 3 = 0".formatted(columns, GLOBAL);

    assertThatQuery(query).runsAsPrefixScan().matchesInOrder(Sql.builtin(query));
  }

  /** Spark gives the stored side new attribute ids, and leaves the old ones to the other side. */
  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aStoredWindowsOrderIsNotTakenForAnotherColumns(boolean cached) {
    Dataset<Row> base = session.table("d");
    Dataset<Row> totals = base.withColumn("c", gpu_cumsum(col("x")).over(Window.orderBy("id")));
    Dataset<Row> stored = cached ? totals.cache() : totals.localCheckpoint();
    stored.count();

    QueryAssert joined =
        new QueryAssert(
            broadcast(base.as("a"))
                .join(stored.as("b"), expr("a.id = b.x"))
                .orderBy("a.id")
                .select("a.id"));
    stored.unpersist(true);

    assertThat(joined.rows())
        .hasSize(2000)
        .isSortedAccordingTo(Comparator.comparing(row -> row.getLong(0)));
  }

  /**
   * Spark's union keeps its sides' partitioning only if their keys have no qualifier, hence the
   * DataFrames, and takes column batches only if no column is pruned.
   */
  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT k, sum(id), sum(c) FROM united GROUP BY k",
        "SELECT DISTINCT * FROM united"
      })
  void aUnionOfWindowsKeepsEachKeyTogether(String query) {
    keyedTotals(200).union(keyedTotals(90)).createOrReplaceTempView("united");

    assertThatQuery(query).runsAsPrefixScan().matchesWithNoMoreShuffles(query);
  }

  private Dataset<Row> keyedTotals(int rows) {
    return session
        .range(rows)
        .withColumn("k", expr("id % 7"))
        .withColumn("c", gpu_cumsum(col("id")).over(Window.partitionBy("k").orderBy("id")));
  }

  /** Before 4.2, Spark counts an extension's functions as temporary. */
  @Test
  void aPermanentViewIsAccelerated() {
    String create =
        "CREATE OR REPLACE VIEW kept AS SELECT %s(id) OVER (ORDER BY id) c FROM range(4)";
    if (isSpark3() || session.version().matches("4\\.[01]\\..*")) {
      assertThatThrownBy(() -> session.sql(create.formatted("gpu_cumsum")))
          .hasMessageContaining("INVALID_TEMP_OBJ_REFERENCE");
      set(Setting.REWRITE_BUILTINS, true);
      session.sql(create.formatted("sum"));
    } else {
      session.sql(create.formatted("gpu_cumsum"));
    }

    assertThat(assertThatQuery("SELECT * FROM kept").runsAsPrefixScan().column(0))
        .containsExactly(0L, 1L, 3L, 6L);
  }

  @Test
  void aSplitWindowClaimsNoClustering() {
    for (String query :
        List.of(
            "SELECT k, sum(c) FROM (" + GLOBAL + ") GROUP BY k",
            "SELECT count(c), sum(c) FROM (" + GLOBAL + ")",
            "SELECT x, sum(c) FROM (" + TOTAL + ") GROUP BY x")) {
      assertThatQuery(query).runsAsPrefixScan().splitsKeys().matches(Sql.builtin(query));
    }
  }

  @Test
  void eachTasksRowsLeaveSortedByKeyAndOrder() {
    Dataset<Row> totals = session.sql(TOTAL);
    new QueryAssert(totals).splitsKeys();

    List<List<Long>> places =
        totals
            .queryExecution()
            .toRdd()
            .toJavaRDD()
            .map(row -> row.getLong(1) << 32 | row.getLong(0))
            .glom()
            .collect();

    assertThat(places).allSatisfy(task -> assertThat(task).isSorted());
  }

  @Test
  void sparksOptimisationsStillApply(@TempDir Path folder) {
    session
        .sql("SELECT *, 'unused' wide FROM d")
        .write()
        .mode("overwrite")
        .parquet(folder.toString());
    session.read().parquet(folder.toString()).createOrReplaceTempView("d");
    set(Setting.REWRITE_BUILTINS, true);
    String query =
        "SELECT id, c FROM (SELECT *, gpu_cumsum(x) OVER (%1$s %2$s) c, row_number() OVER (%1$s) n FROM d) WHERE n <= 3 AND k > 4"
            .formatted("PARTITION BY k ORDER BY id", Sql.FORWARD);

    QueryAssert result =
        assertThatQuery(query).runsAsPrefixScan().matchesWithNoMoreShuffles(Sql.builtin(query));

    assertThat(result.operators(WindowGroupLimitExec.class)).isEmpty();
    assertThat(result.plan()).contains("top 3");
    FileSourceScanExec scan = result.operators(FileSourceScanExec.class).get(0);
    assertThat(scan.requiredSchema().fieldNames()).doesNotContain("wide");
    assertThat(scan.dataFilters().toString()).contains("> 4");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          gpu_cumsum(x) OVER (ORDER BY array(k, id))                              | key of type ARRAY<BIGINT>
          gpu_cummax(array(x)) OVER (ORDER BY id)                                 | gpu_cummax: comparing values of type ARRAY<BIGINT>
          """)
  void whatTheOperatorCannotTakeGoesToSparkWithAReason(String call, String reason) {
    String query = "SELECT id, " + call + " FROM d";

    assertThatQuery(query).runsRowByRow().explainsThat(reason).matches(Sql.builtin(query));
  }

  @Test
  void anEmptyInputGivesAnEmptyOutput() {
    for (String source :
        List.of(
            "SELECT id, id k, id x FROM range(0, 9, 1, 3) WHERE hash(id) = 1",
            "SELECT id, id k, id x FROM range(0)")) {
      view("d", source);
      assertThat(assertThatQuery(TOTAL).rows()).isEmpty();
      assertThat(assertThatQuery("SELECT count(c) FROM (" + GLOBAL + ")").column(0))
          .containsExactly(0L);
    }
  }

  @Test
  void aWindowCanBeCachedCheckpointedAndReused() {
    Dataset<Row> cached = session.sql(TOTAL).cache();
    cached.createOrReplaceTempView("cached");
    session.sql(GLOBAL).localCheckpoint().createOrReplaceTempView("saved");
    String selfJoin =
        "WITH w AS (" + TOTAL + ") SELECT a.id, b.c FROM w a JOIN w b ON a.c = b.c AND a.id = b.id";

    assertThatQuery("SELECT k, sum(c) FROM cached GROUP BY k")
        .matches(Sql.builtin("SELECT k, sum(c) FROM (" + TOTAL + ") GROUP BY k"));
    cached.unpersist(true);
    assertThatQuery("SELECT * FROM saved ORDER BY id")
        .matchesInOrder(Sql.builtin(GLOBAL + " ORDER BY id"));
    assertThat(
            assertThatQuery(selfJoin)
                .matches(Sql.builtin(selfJoin))
                .operators(ReusedExchangeExec.class))
        .hasSize(1);
  }

  @Test
  void dataFrameMethodsCallTheSameFunctions() {
    WindowSpec w = Window.partitionBy("k").orderBy("id");
    Column x = col("x");
    Dataset<Row> typed =
        session
            .table("d")
            .select(
                col("id"),
                gpu_cumsum(x).over(w),
                GpuFunctions.gpu_cumprod(x).over(w),
                GpuFunctions.gpu_cummax(x).over(w),
                GpuFunctions.gpu_cummin(x).over(w),
                GpuFunctions.gpu_logcumsumexp(x).over(w),
                GpuFunctions.gpu_linear_recurrence(x.divide(10), x).over(w),
                GpuFunctions.gpu_ewma(x, 0.3).over(w),
                GpuFunctions.gpu_ewma(x, 0.3, false).over(w),
                GpuFunctions.gpu_ffill(x).over(w));

    new QueryAssert(typed)
        .runsAsPrefixScan()
        .matches(
            """
            SELECT id, sum(x) OVER w, gpu_cumprod(x) OVER w, max(x) OVER w, min(x) OVER w, gpu_logcumsumexp(x) OVER w,
              gpu_linear_recurrence(x / 10, x) OVER w, gpu_ewma(x, 0.3) OVER w, gpu_ewma(x, 0.3, false) OVER w, last(x, true) OVER w
            FROM d WINDOW w AS (PARTITION BY k ORDER BY id)
            """);
  }
}
