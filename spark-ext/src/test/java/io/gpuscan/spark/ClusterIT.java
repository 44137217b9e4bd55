package io.gpuscan.spark;

import static org.apache.spark.sql.functions.col;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.gpuscan.spark.internal.config.Setting;
import io.gpuscan.spark.internal.plan.Plans;
import io.gpuscan.spark.internal.resources.Metric;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.CompletableFuture;
import org.apache.spark.MapOutputTrackerMaster;
import org.apache.spark.SparkConf;
import org.apache.spark.SparkEnv;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The built jar on two executor JVMs, while things go wrong. */
@Timeout(240)
class ClusterIT extends EngineSuite {
  private static final int ROWS = 6000;
  private static final String GLOBAL =
      "SELECT x, c, fault('#', id) FROM (SELECT *, gpu_cumsum(x) OVER (ORDER BY id) c FROM d)";

  @TempDir Path markers;

  private static LocalCluster cluster;

  @BeforeAll
  static void startCluster() throws IOException {
    cluster = new LocalCluster(2, "0");
  }

  @AfterAll
  static void stopCluster() {
    stopSpark();
    cluster.close();
  }

  @Override
  public SparkConf conf() {
    return cluster
        .configure(super.conf())
        .set("spark.serializer", "org.apache.spark.serializer.KryoSerializer")
        .set("spark.speculation", "true")
        .set("spark.speculation.quantile", "0.5")
        .set("spark.speculation.minTaskRuntime", "3s")
        .set("spark.speculation.efficiency.enabled", "false")
        .set("spark.shuffle.io.maxRetries", "0")
        .set("spark.locality.wait", "0")
        .set("spark.stage.maxConsecutiveAttempts", "10");
  }

  @BeforeEach
  void loadTable() {
    useTinyBudgets();
    Faults.register(session, markers, ROWS / 2);
    view("d", "SELECT id, int(id % 11) x FROM range(0, " + ROWS + ", 1, 4)");
  }

  @AfterEach
  void assertExecutorsKeepNothing() {
    assertThat(Faults.leaksOnExecutors(jsc())).isEmpty();
  }

  @Test
  void executorsRunTheJar() {
    view("r", RandomTable.query(2000, 3, 4));
    String query =
        "SELECT id, array(text), gpu_cumsum(d38) OVER (PARTITION BY bool ORDER BY code, day DESC "
            + Sql.REVERSE_TIES
            + ") FROM r";

    assertThatQuery(query).runsAsPrefixScan().splitsKeys().spills().matches(Sql.builtin(query));
    assertThat(assertThatQuery("SELECT gpu_info().engine").column(0))
        .containsExactly(engine.name().toLowerCase(Locale.ROOT));
  }

  /** A stalled task sleeps past the timeout, so only its speculative copy can finish. */
  @ParameterizedTest
  @ValueSource(strings = {"throw", "lose", "exit", "stall"})
  void aFaultInTheScanIsRecoveredFrom(String fault) {
    QueryAssert result =
        assertThatQuery(GLOBAL.replace("#", fault)).runsAsPrefixScan().splitsKeys();

    assertThat(markers.resolve(fault)).exists();
    DistributedScanTest.assertTotalsAreConsistent(result.rows(), ROWS);
  }

  @ParameterizedTest
  @ValueSource(strings = {"throw", "stall"})
  void aFaultInTheInputIsRecoveredFrom(String fault) {
    view(
        "d",
        "SELECT id, int(fault('%s', id) %% 11) x FROM range(0, %d, 1, 4)".formatted(fault, ROWS));

    QueryAssert result =
        assertThatQuery("SELECT x, gpu_cumsum(x) OVER (ORDER BY id) FROM d").runsAsPrefixScan();

    assertThat(markers.resolve(fault)).exists();
    DistributedScanTest.assertTotalsAreConsistent(result.rows(), ROWS);
  }

  /** Spark 4.2 and later abort a job whose recomputed shuffle rows differ, as payloads would. */
  @Test
  void aFetchFailureIsRecoveredFromWhenRowsComeBackInAnotherOrder() {
    Faults.reordered(session.range(ROWS).repartition(4, col("id")))
        .toDF("id")
        .createOrReplaceTempView("ids");
    String query =
        "SELECT id, c, last, fault('lose', id) FROM (SELECT id, gpu_cumsum(1) OVER w c, gpu_ffill(IF(id % 500 = 0, id, NULL)) OVER w last"
            + " FROM ids WINDOW w AS (ORDER BY id DIV 100 ROWS UNBOUNDED PRECEDING))";

    List<Row> rows = assertThatQuery(query).runsAsPrefixScan().splitsKeys().rows();

    assertThat(markers.resolve("lose")).exists();
    assertThat(rows.stream().map(row -> row.getLong(0)).distinct()).hasSize(ROWS);
    Long last = null;
    for (int i = 0; i < rows.size(); i++) {
      last = rows.get(i).getLong(0) % 500 == 0 ? (Long) rows.get(i).getLong(0) : last;
      assertThat(Arrays.asList(rows.get(i).get(1), rows.get(i).get(2)))
          .containsExactly(i + 1L, last);
    }
  }

  @Test
  void aNondeterministicInputStillGivesConsistentTotals() {
    view("d", "SELECT id, declared_coin('', id) x FROM range(0, " + ROWS + ", 1, 4)");

    QueryAssert result = assertThatQuery(GLOBAL.replace("#", "exit")).runsAsPrefixScan();

    assertThat(markers.resolve("exit")).exists();
    DistributedScanTest.assertTotalsAreConsistent(result.rows(), ROWS);
  }

  /** Spark 4.2 and later compare the recomputed rows, and go on if they are the same. */
  @ParameterizedTest
  @ValueSource(
      strings = {
        "ORDER BY id",
        "PARTITION BY id DIV 50 ORDER BY id",
        "PARTITION BY steady(id) DIV 50 ORDER BY id"
      })
  void aUdfThatIsOnlyDeclaredNondeterministicRecoversFromALoss(String window) {
    view("d", "SELECT id, steady(id) x FROM range(0, " + ROWS + ", 1, 4)");
    set("spark.sql.adaptive.coalescePartitions.enabled", false);
    String totals = "SELECT id, gpu_cumsum(x) OVER (" + window + ") c FROM d";
    String query = "SELECT c, fault('lose', id) FROM (" + totals + ")";

    QueryAssert result = assertThatQuery(query).runsAsPrefixScan();

    assertThat(markers.resolve("lose")).exists();
    result.matches(Sql.builtin(query));
  }

  /** A maximum makes it summarise its pieces. */
  @ParameterizedTest
  @ValueSource(strings = {"1", "gpu_cummax(x) OVER w"})
  void anInputThatChangesUndeclaredIsAnErrorAndNeverAWrongTotal(String other) {
    set(Setting.TASK_BYTES, "1m");
    set("spark.sql.shuffle.partitions", 32);
    view("d", "SELECT id, coin('', id) x FROM range(0, " + ROWS + ", 1, 4)");
    Dataset<Row> totals =
        session.sql(
            "SELECT x, gpu_cumsum(x) OVER w, "
                + other
                + " FROM d WINDOW w AS (ORDER BY hash(id), id)");
    DistributedScanTest.assertTotalsAreConsistent(totals.collectAsList(), ROWS);
    assertThat(Plans.metrics(totals.queryExecution().executedPlan()))
        .containsEntry(Metric.REPACKED_ROWS, (long) ROWS);
    Faults.loseShuffles((MapOutputTrackerMaster) SparkEnv.get().mapOutputTracker());

    assertThatThrownBy(totals::collectAsList)
        .hasMessageContaining("changed when Spark recomputed it");
  }

  @Test
  void cancellingLeavesNothing() throws InterruptedException {
    CompletableFuture<QueryAssert> query =
        CompletableFuture.supplyAsync(
            () -> {
              sc().setJobGroup("cancelled", "a stalled scan", true);
              return assertThatQuery(GLOBAL.replace("#", "stall"));
            },
            task -> new Thread(task).start());
    awaitStall();
    sc().cancelJobGroup("cancelled");

    assertThatThrownBy(query::get).hasMessageContaining("cancelled");
  }

  private void awaitStall() throws InterruptedException {
    while (!Files.exists(markers.resolve("stall"))) {
      Thread.sleep(50);
    }
  }
}
