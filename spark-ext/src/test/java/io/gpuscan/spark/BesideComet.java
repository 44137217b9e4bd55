package io.gpuscan.spark;

import static io.gpuscan.sql.internal.interop.Scala.list;
import static org.assertj.core.api.Assertions.assertThat;

import io.gpuscan.spark.internal.array.ArrayBatchExec;
import io.gpuscan.spark.internal.config.Setting;
import io.gpuscan.spark.internal.interop.TaskRdd;
import io.gpuscan.spark.internal.plan.Placement;
import io.gpuscan.spark.internal.plan.Plans;
import io.gpuscan.spark.internal.plan.PrefixScanExec;
import io.gpuscan.spark.internal.resources.Metric;
import io.gpuscan.spark.internal.vectors.CometColumns;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.apache.spark.SparkConf;
import org.apache.spark.SparkEnv;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.execution.SparkPlan;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** With DataFusion Comet, set up as its manual has it. */
@ParameterizedClass(name = "ours first: {0}")
@ValueSource(booleans = {true, false})
class BesideComet extends PluginSuite {
  private static final String RUNNING = "OVER (PARTITION BY day ORDER BY id)";

  @Parameter boolean oursFirst;

  @Override
  public SparkConf conf() {
    return super.conf()
        .set(
            "spark.shuffle.manager",
            "org.apache.spark.sql.comet.execution.shuffle.CometShuffleManager")
        .set("spark.memory.offHeap.enabled", "true")
        .set("spark.memory.offHeap.size", "2g");
  }

  @BeforeEach
  void addComet() {
    extend("org.apache.comet.CometSparkSessionExtensions", oursFirst);
    // Without this, Comet leaves any file with a SMALLINT to Spark.
    set("spark.comet.scan.unsignedSmallIntSafetyCheck", false);
    table("d", RandomTable.query(1500, 3, 1));
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void ourWindowReadsTheNativeScanAndShufflesForItself(boolean adaptive) {
    set("spark.sql.adaptive.enabled", adaptive);
    useSmallBatches();

    QueryAssert result =
        assertLikeStock("SELECT *, gpu_cumsum(i64) " + RUNNING + " FROM d").runsAsPrefixScan();

    assertThat(fromWindowDown(result)).containsExactly("PrefixScan", "CometNativeScan");
    assertThat(window(result).placement()).isEqualTo(Placement.SPREAD);
    assertThat(CometColumns.readOneByOne(window(result).child())).containsOnly("BOOLEAN");
  }

  @Test
  void aBatchMayBeLargerThanTheTaskCanHold() {
    set(Setting.TASK_BYTES, "64k");

    QueryAssert result =
        assertLikeStock("SELECT *, lag(text) OVER (PARTITION BY code ORDER BY id) FROM d")
            .runsAsPrefixScan()
            .spills();

    assertThat(fromWindowDown(result)).containsExactly("PrefixScan", "CometNativeScan");
  }

  @Test
  void cometFiltersAndProjectsUnderOurWindow() {
    QueryAssert result =
        assertLikeStock(
                "SELECT id, gpu_cumsum(i8 + 1L) OVER (PARTITION BY text ORDER BY id) FROM d WHERE i8 > 0")
            .runsAsPrefixScan();

    assertThat(fromWindowDown(result))
        .containsExactly("PrefixScan", "CometProject", "CometFilter", "CometNativeScan");
  }

  @Test
  void weFilterItsBatchesWhereCometDoesNot() {
    set("spark.comet.exec.filter.enabled", false);
    useSmallBatches();
    QueryAssert result =
        assertLikeStock(
                "SELECT *, gpu_cumsum(i64) " + RUNNING + " FROM d WHERE i8 > 0 OR text < 'b'")
            .runsAsPrefixScan();

    assertThat(fromWindowDown(result))
        .containsExactly("PrefixScan", "FilterColumns", "CometNativeScan");
  }

  @Test
  void nestedAndPartitionColumnsPassThrough() {
    table("nested", "SELECT id, day, bool, array(i32, NULL) a, struct(text, d38) s FROM d", "bool");

    QueryAssert result =
        assertLikeStock("SELECT *, gpu_cumsum(id) " + RUNNING + " FROM nested").runsAsPrefixScan();

    assertThat(fromWindowDown(result)).containsExactly("PrefixScan", "CometNativeScan");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT id, day, text, d38, d7, i8 FROM d ORDER BY id LIMIT 900 OFFSET 13",
        "SELECT max(id) id, day, text FROM d GROUP BY day, text"
      })
  void otherCometOperatorsAreSourcesToo(String source) {
    QueryAssert result =
        assertLikeStock("SELECT *, gpu_cumsum(id) %s FROM (%s)".formatted(RUNNING, source))
            .runsAsPrefixScan();

    assertThat(name(window(result).child())).as(result.plan()).startsWith("Comet");
    // Splitting a key relies on Comet to say that rows from a shuffle may change their order.
    assertThat(TaskRdd.keepsOrder(window(result).child().executeColumnar())).isFalse();
  }

  @Test
  void cometReadsIcebergForUs() {
    String table = "ice.d" + oursFirst;
    session.sql(
        "CREATE TABLE %s USING iceberg AS SELECT id, day, text, d7 FROM d".formatted(table));
    String query = "SELECT id, text, gpu_cumsum(d7) " + RUNNING + " FROM ";

    QueryAssert result = assertThatQuery(query + table).runsAsPrefixScan();

    RowMatcher.assertSame(result.rows(), onStock(query + "d"), result.plan());
    assertThat(fromWindowDown(result))
        .endsWith("CometIcebergNativeScan")
        .allMatch(name -> name.matches("PrefixScan|CometProject|.*Scan"));
  }

  @Test
  void aGlobalWindowIsCutFromAPreviewOfTheNativeScan() {
    set(Setting.PIECE_BYTES, "90k");
    set("spark.sql.shuffle.partitions", 32);
    table("wide", "SELECT id, xxhash64(id) t, id % 2 p FROM range(0, 24000, 1, 2)", "p");
    String query = "SELECT id, gpu_cumsum(id) OVER (ORDER BY t) FROM wide";

    QueryAssert result = assertLikeStock(query).runsAsPrefixScan().splitsKeys();

    assertThat(fromWindowDown(result)).endsWith("CometNativeScan");
    assertThat(result.metric(Metric.REPACKED_ROWS)).isZero();
    assertLikeStock(query + " WHERE p = (SELECT max(id) % 2 FROM d)").runsAsPrefixScan();
  }

  @Test
  void ourShuffleStaysUncompressedOnCometsManagerWhichDeletesIt() {
    Dataset<Row> totals =
        session.sql(
            "SELECT gpu_cumsum(1D) OVER (PARTITION BY id % 9 ORDER BY id) FROM range(9000)");
    List<File> earlier = shuffleFiles();

    QueryAssert result = new QueryAssert(totals).runsAsPrefixScan();

    List<File> files = shuffleFiles().stream().filter(file -> !earlier.contains(file)).toList();
    assertThat(files.stream().mapToLong(File::length).sum())
        .isGreaterThan(result.metric(Metric.SHUFFLE_BYTES));
    totals.queryExecution().toRdd().cleanShuffleDependencies(true);
    assertThat(files).noneMatch(File::exists);
  }

  @Test
  void topKDropsRowsBeforeTheShuffle() {
    QueryAssert result =
        assertLikeStock(
                "SELECT * FROM (SELECT id, day, row_number() %s n FROM d) WHERE n <= 2"
                    .formatted(RUNNING))
            .runsAsPrefixScan();

    assertThat(window(result).topK()).isPresent();
    assertThat(fromWindowDown(result)).containsExactly("PrefixScan", "CometNativeScan");
  }

  @ParameterizedTest
  @ValueSource(strings = {"code", "d38"})
  void ourPartitionsPairWithThoseOfACometExchange(String key) {
    set("spark.sql.autoBroadcastJoinThreshold", -1);
    set("spark.sql.adaptive.coalescePartitions.enabled", false);

    QueryAssert result =
        assertLikeStock(
                """
                SELECT a.id, b.id, c
                FROM (SELECT id, %1$s, gpu_cumsum(i64) OVER (PARTITION BY %1$s ORDER BY id) c FROM d) a
                JOIN (SELECT id, %1$s FROM d WHERE id < 20) b USING (%1$s)
                """
                    .formatted(key))
            .runsAsPrefixScan();

    assertThat(window(result).placement()).isEqualTo(Placement.CLUSTERED);
    assertThat(names(result)).as(result.plan()).anyMatch(name -> name.matches("Comet.*Exchange"));
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void cometSortsOurResults(boolean adaptive) {
    set("spark.sql.adaptive.enabled", adaptive);
    String query = "SELECT id, text, gpu_cumsum(id) " + RUNNING + " c FROM d ORDER BY c, id";

    QueryAssert result = assertThatQuery(query).runsAsPrefixScan();

    RowMatcher.assertSameInOrder(result.rows(), onStock(query), result.plan());
    assertThat(names(result)).contains("CometSort");
  }

  @Test
  void aLimitSeesTheOrderOfAGlobalWindow() {
    set(Setting.PIECE_BYTES, "4k");
    String rows = "SELECT id, gpu_cumsum(id) OVER (ORDER BY id DESC) c FROM d LIMIT 1100";

    QueryAssert result =
        assertLikeStock("SELECT sum(c), min(id) FROM (" + rows + ")").runsAsPrefixScan();

    assertThat(window(result).placement()).isEqualTo(Placement.CLUSTERED);
  }

  @Test
  void cometKeepsTheWindowsThatAreNotOurs() {
    set(Setting.REWRITE_BUILTINS, false);
    String builtin = "SELECT id, max(i64) " + RUNNING + " m FROM d";

    QueryAssert alone = assertLikeStock(builtin);
    QueryAssert both =
        assertLikeStock("SELECT id, gpu_cummin(m) OVER (ORDER BY id) FROM (" + builtin + ")");

    assertThat(names(alone)).contains("CometWindowExec").doesNotContain("PrefixScan");
    assertThat(names(both)).contains("CometWindowExec", "PrefixScan");
  }

  @Test
  void aFunctionThatWeLeaveHasItsReason() {
    assertLikeStock(
            "SELECT id, gpu_cumsum(id) %1$s, approx_count_distinct(i8) %1$s FROM d"
                .formatted(RUNNING))
        .usesPrefixScan()
        .explainsThat("approx_count_distinct");
  }

  @Test
  void arrayFunctionsReadTheNativeScan() {
    set(Setting.ALWAYS_BATCH, true);
    useSmallBatches();
    table("lists", "SELECT id, text, array_repeat(id, 40) a FROM d");

    QueryAssert result = assertThatQuery("SELECT id, text, gpu_array_cumsum(a)[39] FROM lists");

    RowMatcher.assertSame(result.rows(), onStock("SELECT id, text, 40 * id FROM d"), result.plan());
    assertThat(result.operators(ArrayBatchExec.class))
        .as(result.plan())
        .singleElement()
        .matches(batch -> name(batch.child()).equals("CometNativeScan"));
  }

  static IntStream seeds() {
    return IntStream.range(0, Integer.getInteger("gpuscan.seeds", 2));
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void randomWindowMatchesSpark(int seed) {
    Sql.registerProduct(session);
    // A random RANGE bound may overflow its key's type.
    set("spark.sql.ansi.enabled", false);
    set("spark.sql.adaptive.enabled", seed % 2 == 0);
    if (seed % 3 == 0) {
      set(Setting.PIECE_BYTES, "40k");
    }

    String query = new RandomWindow(new Random(7919L * (2 * seed + (oursFirst ? 0 : 1)))).query(3);

    QueryAssert result = assertThatQuery(query).runsAsPrefixScan();

    // Some of our functions have no equal in Spark. The oracle is their row-by-row form.
    set("spark.comet.enabled", false);
    result.matches(Sql.builtin(query));
  }

  /** They end in the middle of a byte of NULL flags. */
  private void useSmallBatches() {
    set("spark.comet.batchSize", 77);
    set("spark.comet.shuffle.jvm.batchSize", 77);
  }

  /** Parquet files that stock Spark writes once, as a view of both sessions. */
  private void table(String name, String query, String... partitionColumns) {
    Path files = folder.resolve(name);
    if (!Files.exists(files)) {
      stock.sql(query).write().partitionBy(partitionColumns).parquet(files.toString());
    }
    for (SparkSession each : List.of(stock, session)) {
      each.read().parquet(files.toString()).createOrReplaceTempView(name);
    }
  }

  private static List<File> shuffleFiles() {
    return list(SparkEnv.get().blockManager().diskBlockManager().getAllFiles()).stream()
        .filter(file -> file.getName().endsWith(".data"))
        .toList();
  }

  private static PrefixScanExec window(QueryAssert result) {
    return result.operators(PrefixScanExec.class).get(0);
  }

  private static List<String> fromWindowDown(QueryAssert result) {
    return Plans.operators(window(result)).map(BesideComet::name).toList();
  }

  private static List<String> names(QueryAssert result) {
    return result.operators(SparkPlan.class).stream().map(BesideComet::name).toList();
  }

  private static String name(SparkPlan operator) {
    return operator.nodeName().split(" ")[0];
  }
}
