package io.gpuscan.spark;

import static io.gpuscan.sql.internal.interop.Scala.list;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeFalse;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.gpuscan.spark.internal.config.Setting;
import io.gpuscan.spark.internal.plan.Plans;
import io.gpuscan.spark.internal.resources.Metric;
import java.io.File;
import java.io.Serializable;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.SparkContext$;
import org.apache.spark.SparkEnv;
import org.apache.spark.TaskContext;
import org.apache.spark.metrics.source.CodegenMetrics;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.types.DataTypes;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What Spark's exchange and operators give a job, ours must give too. */
@ParameterizedClass(name = "adaptive {0}")
@ValueSource(booleans = {true, false})
class NeighbourTest extends SparkSuite {
  private static final String KEYED =
      "SELECT id, k, gpu_cumsum(x) OVER (PARTITION BY k ORDER BY id) c FROM d";
  private static final String GLOBAL = "SELECT id, k, gpu_cumsum(x) OVER (ORDER BY id) c FROM d";
  private static final AtomicLong ROWS_READ = new AtomicLong();
  private static final AtomicBoolean CANCELS = new AtomicBoolean();

  @Parameter boolean adaptive;

  @BeforeEach
  void loadTable() {
    set("spark.sql.adaptive.enabled", adaptive);
    set("spark.sql.autoBroadcastJoinThreshold", -1);
    view("d", "SELECT id, id % 500 k, id % 7 x FROM range(0, 1000, 1, 2)");
  }

  @ParameterizedTest
  @ValueSource(strings = {KEYED, GLOBAL})
  void equalWindowsShareOneShuffle(String window) {
    UDF1<Long, Long> counted = id -> ROWS_READ.incrementAndGet() * 0 + id % 7;
    session.udf().register("counted", counted, DataTypes.LongType);
    view("d", "SELECT id, id % 500 k, counted(id) x FROM range(0, 1000, 1, 2)");
    String query =
        IntStream.range(0, 6)
            .mapToObj(i -> "SELECT id + k + %d, c FROM w".formatted(i))
            .collect(Collectors.joining(" UNION ALL ", "WITH w AS (" + window + ") ", ""));
    ROWS_READ.set(0);
    QueryAssert result = assertThatQuery(query).runsAsPrefixScan();
    assertThat(ROWS_READ).hasValue(1000);
    assertThat(result.metric(Metric.SHARED_SHUFFLES)).isEqualTo(5);
    result.matches(Sql.builtin(query));

    set("spark.sql.exchange.reuse", false);
    assertThat(assertThatQuery(query).metric(Metric.SHARED_SHUFFLES)).isZero();
  }

  @ParameterizedTest
  @ValueSource(strings = {KEYED, GLOBAL})
  void aMetricObservedBelowEqualWindowsCountsEveryRow(String window) {
    session
        .table("d")
        .observe("seen", org.apache.spark.sql.functions.expr("count(*)"))
        .createOrReplaceTempView("watched");
    Dataset<Row> totals = session.sql(window.replace("FROM d", "FROM watched"));
    Dataset<Row> twice = totals.union(totals);

    assertThat(new QueryAssert(twice).runsAsPrefixScan().rows()).hasSize(2000);

    assertThat(twice.queryExecution().observedMetrics().apply("seen").getLong(0)).isEqualTo(1000);
  }

  @Test
  void windowsThatDifferInAnyWayShareNothing() {
    String query =
        Stream.of(
                KEYED,
                KEYED.replace("(x)", "(k)"),
                KEYED.replace("BY id", "BY id DESC"),
                KEYED.replace("BY k", "BY x"),
                KEYED + " WHERE id > 9")
            .collect(Collectors.joining(" UNION ALL "));
    assertThat(assertThatQuery(query).matches(Sql.builtin(query)).metric(Metric.SHARED_SHUFFLES))
        .isZero();
  }

  @ParameterizedTest
  @ValueSource(strings = {KEYED, GLOBAL})
  void aWindowOverARandomInputEqualsItself(String window) {
    UDF1<Long, Long> coin = id -> new Random().nextLong(1000);
    session
        .udf()
        .register(
            "coin",
            org.apache.spark.sql.functions.udf(coin, DataTypes.LongType).asNondeterministic());
    view("d", "SELECT id, id % 500 k, coin(id) x FROM range(0, 1000, 1, 2)");
    Dataset<Row> totals = session.sql(window);
    assertThat(new QueryAssert(totals.exceptAll(totals)).usesPrefixScan().rows()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT k, max(c) FROM (#) GROUP BY k",
        "SELECT id, approx_count_distinct(c) OVER (PARTITION BY k) FROM (#)",
        "SELECT a.id, a.c FROM (#) a JOIN range(0, 400, 1, 2) b ON a.k = b.id"
      })
  void aSmallWindowWhosePartitionsAreNeededIsCoalescedAsSparksIs(String template) {
    set("spark.sql.shuffle.partitions", 50);
    String query = template.replace("#", KEYED);
    assertThat(session.sql(query).rdd().getNumPartitions())
        .isEqualTo(session.sql(Sql.builtin(query)).rdd().getNumPartitions())
        .isEqualTo(adaptive ? 1 : 50);
    set("spark.sql.adaptive.coalescePartitions.enabled", false);
    assertThat(session.sql(query).rdd().getNumPartitions()).isEqualTo(50);
  }

  @Test
  void coalescingFollowsTheAdvisorySize() {
    set("spark.sql.adaptive.advisoryPartitionSizeInBytes", "1k");
    set("spark.sql.adaptive.coalescePartitions.minPartitionSize", "1");
    String query = "SELECT k, max(c) FROM (" + KEYED + ") GROUP BY k";
    assertThatQuery(query).runsAsPrefixScan().matchesWithNoMoreShuffles(Sql.builtin(query));
    assertThat(session.sql(query).rdd().getNumPartitions()).isEqualTo(4);
  }

  @ParameterizedTest
  @CsvSource({", ", "false, ", "false, 2m"})
  void aWriteMakesAboutAsManyFilesAsSparksDoes(
      String parallelismFirst, String advisory, @TempDir Path folder) {
    assumeTrue(adaptive, "Without it, Spark writes a file for each shuffle partition.");
    set("spark.sql.shuffle.partitions", 40);
    Optional.ofNullable(parallelismFirst)
        .ifPresent(first -> set("spark.sql.adaptive.coalescePartitions.parallelismFirst", first));
    Optional.ofNullable(advisory)
        .ifPresent(size -> set("spark.sql.adaptive.advisoryPartitionSizeInBytes", size));
    view("d", "SELECT id, id % 5000 k, xxhash64(id) % 1000000000 x FROM range(0, 600000, 1, 2)");

    int ours = filesOf(KEYED, folder.resolve("ours"));
    int sparks = filesOf(Sql.builtin(KEYED), folder.resolve("sparks"));

    assertThat(ours).isBetween((sparks + 1) / 2, sparks == 1 ? 1 : sparks + 1);
  }

  private int filesOf(String query, Path folder) {
    session.sql(query).write().parquet(folder.toString());
    return session.read().parquet(folder.toString()).inputFiles().length;
  }

  @Test
  void theEndOfAQueryRemovesOurShuffleFilesIfTheSessionAsks() throws Exception {
    set(Setting.PIECE_BYTES, "20k");
    assumeFalse(isSpark3(), "It has no such setting.");
    assumeFalse(session.version().startsWith("4.0."), "There only Spark Connect cleans up.");
    Set<File> earlier = shuffleFiles();
    for (boolean cleans : List.of(true, false)) {
      set("spark.sql.classic.shuffleDependency.fileCleanup.enabled", cleans);
      session.sql(GLOBAL).write().format("noop").mode("append").save();
      sc().listenerBus().waitUntilEmpty();
      for (int wait = 0; cleans && wait < 500 && !earlier.containsAll(shuffleFiles()); wait++) {
        Thread.sleep(20);
      }
      assertThat(earlier.containsAll(shuffleFiles())).isEqualTo(cleans);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"#", "SELECT sum(c) FROM (#)"})
  void aCancelledDatasetRunsAgain(String template) {
    // With adaptive execution, Spark's own exchanges remember a cancellation too.
    set("spark.sql.adaptive.enabled", adaptive && template.equals("#"));
    UDF1<Long, Long> cancel =
        id -> {
          if (CANCELS.getAndSet(false)) {
            SparkContext$.MODULE$.getActive().get().cancelAllJobs();
            while (!TaskContext.get().isInterrupted()) {
              Thread.sleep(10);
            }
          }
          return id % 7;
        };
    session.udf().register("cancel", cancel, DataTypes.LongType);
    view("d", "SELECT id, id % 500 k, cancel(id) x FROM range(0, 1000, 1, 2)");
    String query = template.replace("#", GLOBAL);
    Dataset<Row> totals = session.sql(query);
    CANCELS.set(true);
    assertThatThrownBy(totals::collectAsList).hasMessageContaining("cancelled");
    new QueryAssert(totals).runsAsPrefixScan().matches(Sql.builtin(query));
  }

  /** A barrier stage needs a core for each task. */
  @Test
  void aBarrierStageMayFollowASplitWindow() {
    set("spark.sql.adaptive.enabled", true);
    set("spark.sql.shuffle.partitions", 1);
    set(Setting.PIECE_BYTES, "65k");
    Dataset<Row> totals = session.sql(GLOBAL);
    RDD<InternalRow> rows = totals.queryExecution().toRdd();
    assertThat(rows.barrier().mapPartitions(new Unchanged(), false, rows.elementClassTag()).count())
        .isEqualTo(1000);
    assertThat(Plans.metrics(totals.queryExecution().executedPlan()))
        .containsEntry(Metric.PIECES, 2L);
  }

  private static final class Unchanged
      extends scala.runtime.AbstractFunction1<
          scala.collection.Iterator<InternalRow>, scala.collection.Iterator<InternalRow>>
      implements Serializable {
    @Override
    public scala.collection.Iterator<InternalRow> apply(
        scala.collection.Iterator<InternalRow> rows) {
      return rows;
    }
  }

  /** Spark keeps 100 compiled classes, so one for each column would be compiled for every task. */
  @Test
  void manyNestedColumnsCompileFewClasses() {
    String columns =
        IntStream.range(0, 120)
            .mapToObj(i -> "array(id + %1$d) a%1$d".formatted(i))
            .collect(Collectors.joining(", "));
    String query =
        "SELECT *, gpu_cumsum(id) OVER (PARTITION BY k ORDER BY id) FROM (SELECT id, k, "
            + columns
            + " FROM d WHERE id % 50 = 0)";
    long before = CodegenMetrics.METRIC_COMPILATION_TIME().getCount();
    QueryAssert result = assertThatQuery(query).runsAsPrefixScan();
    assertThat(CodegenMetrics.METRIC_COMPILATION_TIME().getCount() - before).isLessThan(15);
    result.matches(Sql.builtin(query));
  }

  private static Set<File> shuffleFiles() {
    return list(SparkEnv.get().blockManager().diskBlockManager().getAllFiles()).stream()
        .filter(file -> file.getName().startsWith("shuffle_"))
        .collect(Collectors.toSet());
  }
}
