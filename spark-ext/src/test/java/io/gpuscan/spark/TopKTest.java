package io.gpuscan.spark;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpuscan.spark.internal.config.Setting;
import io.gpuscan.spark.internal.plan.PrefixScanExec;
import io.gpuscan.spark.internal.resources.Metric;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.sql.execution.SortExec;
import org.apache.spark.sql.execution.TakeOrderedAndProjectExec;
import org.apache.spark.sql.execution.window.WindowGroupLimitExec;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Filters on a rank, against stock Spark. */
class TopKTest extends EngineSuite {
  private static final String AWKWARD =
      "VALUES (1,1,2D), (1,2,double('NaN')), (1,3,2D), (1,4,-3D), (1,5,NULL), (1,6,double('NaN')),"
          + " (1,7,7D), (2,8,NULL), (2,9,NULL), (2,10,NULL), (3,11,0D), (3,12,double('-0.0')),"
          + " (3,13,1D) d(k,i,x)";

  @BeforeEach
  void createTable() {
    set(Setting.REWRITE_BUILTINS, true);
    view("d", "SELECT id, id % 7 k, pmod(xxhash64(id), 500) t FROM range(0, 6000, 1, 3)");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          row_number() OVER (PARTITION BY k ORDER BY x NULLS LAST, i) | r <= 2
          rank() OVER (PARTITION BY k ORDER BY x)                     | r < 4
          rank() OVER (PARTITION BY k ORDER BY x)                     | r = 1
          rank() OVER (PARTITION BY k ORDER BY x DESC)                | 1 >= r
          dense_rank() OVER (PARTITION BY k ORDER BY x DESC)          | 4 > r AND i > 1
          dense_rank() OVER (PARTITION BY x ORDER BY k)               | 2 = r
          rank() OVER (ORDER BY abs(x) * sign(x) NULLS LAST)          | r <= 2
          """)
  void tiesNullsAndNaNsAtTheCut(String rank, String filter) {
    limited(
        "SELECT k, i, r FROM (SELECT *, %s r FROM %s) WHERE %s".formatted(rank, AWKWARD, filter));
  }

  @Test
  void dropsLosersBeforeTheShuffle() {
    QueryAssert result = limited(top("rank() OVER (PARTITION BY k ORDER BY t DESC)", 3));

    assertThat(result.metric(Metric.DROPPED_ROWS)).isGreaterThan(5800);
    assertThat(result.plan()).contains("top 3");
    assertThat(result.operators(PrefixScanExec.class)).hasSize(1);
    assertThat(result.shuffles()).isOne();
  }

  /** The rows come worst first, so that none can be dropped as it is read. */
  @ParameterizedTest
  @CsvSource({"row_number(), id", "rank(), id DIV 14", "dense_rank(), id DIV 14"})
  void theEngineReturnsNoLosers(String rank, String order) {
    view("d", "SELECT id, id % 7 k, IF(id % 5 = 0, NULL, string(id)) s FROM range(0, 6000, 1, 3)");
    QueryAssert result =
        limited(top("%s OVER (PARTITION BY k ORDER BY %s DESC)".formatted(rank, order), 3));
    assertThat(result.metric(Metric.OUTPUT_ROWS)).isEqualTo(result.rows().size());
  }

  @Test
  void stopsTryingWhereKeysAreUnique() {
    set(Setting.TASK_BYTES, "256k");
    String query = top("row_number() OVER (PARTITION BY k ORDER BY id)", 1);
    view("d", "SELECT id, IF(id < 2000, id, 0) k FROM range(0, 5000, 1, 1)");
    assertThat(limited(query).metric(Metric.DROPPED_ROWS)).isZero();

    view("d", "SELECT id, IF(id < 2000, id, 0) k FROM range(0, 60000, 1, 1)");
    assertThat(limited(query).metric(Metric.DROPPED_ROWS)).as("after the pause").isPositive();
  }

  @ParameterizedTest
  @CsvSource({"100, 0", "500, 1000"})
  void aFewLosersAreNotWorthRemoving(int repeats, long dropped) {
    view("d", "SELECT id, id %% 2000 %% %d k FROM range(0, 4000, 1, 2)".formatted(2000 - repeats));

    QueryAssert result = limited(top("rank() OVER (PARTITION BY k ORDER BY id)", 1));

    assertThat(result.metric(Metric.DROPPED_ROWS)).isEqualTo(dropped);
  }

  @Test
  void laterOrderKeysDoNotDecideBetweenValuesThatLookAlike() {
    view(
        "d",
        "SELECT id, concat(repeat('x', 40), 9 - id DIV 10) s, IF(id < 50, -9223372036854775808L, NULL) n FROM range(0, 100, 1, 1)");
    limited(top("rank() OVER (ORDER BY s, id)", 2));
    limited(top("rank() OVER (ORDER BY n, id)", 2));
  }

  @Test
  void anEmptyInputAndAConstantOrder() {
    limited(top("rank() OVER (PARTITION BY k ORDER BY 1)", 1));
    view("d", "SELECT id, id k FROM range(6) WHERE id * id = 7");
    limited(top("rank() OVER (ORDER BY id)", 1));
  }

  @ParameterizedTest
  @ValueSource(strings = {"PARTITION BY k", ""})
  void functionsBesideTheRankNeverSeeLosers(String partition) {
    set("spark.sql.ansi.enabled", true);
    view("d", "SELECT id, id % 7 k, 4000000000000000000 x FROM range(0, 600, 1, 3)");
    String window = "(%s ORDER BY id DESC ROWS UNBOUNDED PRECEDING)".formatted(partition);

    QueryAssert result =
        limited(top("sum(x) OVER %1$s s, row_number() OVER %1$s".formatted(window), 2));

    assertThat(result.metric(Metric.DROPPED_ROWS)).isPositive();
    assertThat(result.shuffles()).isOne();
  }

  @Test
  void aFunctionThatSparkComputesGetsOnlyTheWinners() {
    String window = "(PARTITION BY k ORDER BY t, id ROWS UNBOUNDED PRECEDING)";
    String query =
        top("approx_count_distinct(id) OVER %1$s s, rank() OVER %1$s".formatted(window), 2);

    assertThat(assertThatQuery(query).matches(query).metric(Metric.DROPPED_ROWS)).isPositive();
  }

  @Test
  void functionsThatLookAheadSeeEveryRow() {
    for (String partition : List.of("PARTITION BY k", "")) {
      String window = "(%s ORDER BY id)".formatted(partition);
      String ranks = "lead(t, 3) OVER %1$s a, ntile(9) OVER %1$s b, row_number() OVER %1$s";
      String query = top(ranks.formatted(window), 2);

      assertThat(assertThatQuery(query).matches(query).metric(Metric.DROPPED_ROWS)).isZero();
    }
  }

  @Test
  void aGlobalRowNumberKeepsSparksHeap() {
    String query = top("row_number() OVER (ORDER BY t, id)", 5);

    QueryAssert result = assertThatQuery(query).runsAsPrefixScan().matches(query);

    assertThat(result.operators(TakeOrderedAndProjectExec.class)).hasSize(1);
    assertThat(result.operators(SortExec.class)).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void laterOperatorsCanRelyOnThePartitions(boolean adaptive) {
    set("spark.sql.adaptive.enabled", adaptive);
    set("spark.sql.autoBroadcastJoinThreshold", -1);
    String window = "(PARTITION BY k ORDER BY t, id ROWS UNBOUNDED PRECEDING)";
    String winners = top("max(id) OVER %1$s m, rank() OVER %1$s".formatted(window), 2);
    String query =
        "SELECT * FROM (%s) JOIN (SELECT k, count(*) FROM d GROUP BY k) USING (k)"
            .formatted(winners);

    QueryAssert result = assertThatQuery(query).runsAsPrefixScan().matchesWithNoMoreShuffles(query);

    assertThat(result.operators(WindowGroupLimitExec.class)).isEmpty();
  }

  @Test
  void windowsWithDifferentLimitsShareNoShuffle() {
    String rank = "rank() OVER (PARTITION BY k ORDER BY t, id)";
    limited(
        top(rank, 1) + " UNION ALL " + top(rank, 9) + " UNION ALL SELECT *, " + rank + " FROM d");
  }

  @Test
  void keysAreSplitOnlyIfARetryDropsTheSameRows() {
    useTinyBudgets();
    view("d", "SELECT id, id % 2 k FROM range(0, 40000, 1, 3)");
    String query = top("rank() OVER (ORDER BY k, id DIV 10)", 1000);
    limited(query).splitsKeys();

    view("d", "SELECT /*+ REPARTITION(3, id) */ id, id % 2 k FROM range(0, 40000, 1, 3)");
    assertThat(limited(query).metric(Metric.PIECES)).isZero();
  }

  @Test
  void anyKeysGiveSparksRows() {
    session.sql(RandomTable.query(3000, 3, 16)).localCheckpoint().createOrReplaceTempView("d");
    Random random = new Random(16);
    List<String> keys = RandomTable.KEYS;
    long dropped = 0;
    for (int i = 0; i < keys.size(); i++) {
      set(Setting.TASK_BYTES, i % 2 == 0 ? "256k" : "64m");
      String partition = keys.get(i) + (i % 3 == 0 ? ", bool" : "");
      String order =
          Stream.of(keys.get((i + 7) % keys.size()), keys.get(random.nextInt(keys.size())))
              .map(key -> key + (random.nextBoolean() ? " DESC" : ""))
              .map(key -> key + (random.nextBoolean() ? " NULLS FIRST" : " NULLS LAST"))
              .collect(Collectors.joining(", "));
      String rank = List.of("rank()", "dense_rank()", "row_number()").get(random.nextInt(3));
      String last = rank.startsWith("row") ? ", id" : "";
      String call =
          "%s OVER (PARTITION BY %s ORDER BY %s%s)".formatted(rank, partition, order, last);
      dropped += limited(top(call, 1 + random.nextInt(4))).metric(Metric.DROPPED_ROWS);
    }
    assertThat(dropped).isGreaterThan(20000);
  }

  private static String top(String rank, int limit) {
    return "SELECT * FROM (SELECT *, %s r FROM d) WHERE r <= %d".formatted(rank, limit);
  }

  private QueryAssert limited(String query) {
    QueryAssert result = assertThatQuery(query).matches(query);
    if (!result.rows().isEmpty()) {
      result.runsAsPrefixScan();
    }
    assertThat(result.operators(WindowGroupLimitExec.class)).as(result.plan()).isEmpty();
    assertThat(result.operators(SortExec.class)).as(result.plan()).isEmpty();
    return result;
  }
}
