package io.gpuscan.spark;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpuscan.spark.internal.config.Setting;
import io.gpuscan.spark.internal.resources.Metric;
import java.util.List;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Each thing that a task of a split key needs from the others, and when a key must stay whole. */
class SplitKeyTest extends EngineSuite {
  @BeforeEach
  void useSmallPieces() {
    set(Setting.REWRITE_BUILTINS, true);
    set(Setting.PIECE_BYTES, "60k");
    // Half the rows tie on t, and a long stretch has no values.
    view(
        "d",
        """
        SELECT id, IF(id % 8 = 0, id % 40, -1) k, IF(id % 2 = 0, 1000, id) t,
               IF(id % 5 = 0 OR id BETWEEN 300 AND 1700, NULL, id * 37 % 101) x, string(id * 7919 % 1009) s
        FROM (SELECT id * 1237 % 2400 id FROM range(0, 2400, 1, 6))
        """);
  }

  /** These need only counts of rows and a halo, so no job reads the pieces first. */
  @ParameterizedTest
  @ValueSource(strings = {"", "PARTITION BY k"})
  void offsetsSlidingFramesAndTilesAreReadOnce(String partition) {
    QueryAssert result =
        splitAndMatch(
            """
            lag(x) OVER w, lead(s, 3, 'none') OVER w, ntile(7) OVER w, row_number() OVER w, sum(x) OVER (#1 ROWS UNBOUNDED PRECEDING),
            avg(x) OVER (#1 ROWS 19 PRECEDING), max(s) OVER (#1 ROWS BETWEEN 2 FOLLOWING AND 9 FOLLOWING),
            count(x) OVER (#1 ROWS BETWEEN UNBOUNDED PRECEDING AND 5 PRECEDING), sum(x) OVER (#1 ROWS BETWEEN 4 PRECEDING AND UNBOUNDED FOLLOWING)
            """,
            partition + " ORDER BY id");
    assertThat(result.metric(Metric.SUMMARIES)).isZero();
    assertThat(result.metric(Metric.HALO_ROWS)).isBetween(1L, 2400L);
  }

  @ParameterizedTest
  @ValueSource(strings = {"ORDER BY id", "PARTITION BY k ORDER BY id DESC"})
  void valuesFarAwayComeAsWitnesses(String window) {
    QueryAssert result =
        splitAndMatch(
            """
            lag(x, 3) IGNORE NULLS OVER w, lead(x, 2, -1) IGNORE NULLS OVER w, first(s) OVER w, nth_value(x, 400) IGNORE NULLS OVER w,
            last(x) IGNORE NULLS OVER (#1 ROWS BETWEEN 1 FOLLOWING AND UNBOUNDED FOLLOWING), min(s) OVER w, max_by(id, x) OVER (#1 #2),
            sum(x) OVER w, dense_rank() OVER w, lag(id) OVER w
            """,
            window);
    assertThat(result.metric(Metric.SUMMARIES)).isPositive();
  }

  @ParameterizedTest
  @ValueSource(strings = {"ORDER BY t", "PARTITION BY k ORDER BY t DESC", "ORDER BY 1"})
  void aGroupOfTiesMayFillSeveralTasks(String window) {
    QueryAssert result =
        splitAndMatch(
            """
            rank() OVER w, dense_rank() OVER w, percent_rank() OVER w, cume_dist() OVER w, sum(x) OVER w, max(s) OVER w,
            min(s) OVER (#1 RANGE BETWEEN CURRENT ROW AND UNBOUNDED FOLLOWING), max(x) OVER (#1 RANGE BETWEEN CURRENT ROW AND UNBOUNDED FOLLOWING),
            count(x) OVER (#1 RANGE CURRENT ROW), max(s) OVER (#1 RANGE CURRENT ROW), stddev(x) OVER w
            """,
            window);
    assertThat(result.metric(Metric.PIECES)).isGreaterThan(5);
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "PARTITION BY k"})
  void aWholePartitionNeedsNoOrder(String partition) {
    splitAndMatch(
        "sum(x) OVER w, count(*) OVER w, max(s) OVER w, bit_xor(x) OVER w, var_pop(x) OVER w",
        partition);
    String totals =
        "SELECT count(DISTINCT c) FROM (SELECT sum(1 / (id + 1)) OVER (%s) c FROM d WHERE k = -1)";
    assertThat(assertThatQuery(totals.formatted(partition)).splitsKeys().column(0))
        .containsExactly(1L);
  }

  /** Hourly rows pass the ends of months, where a bound's value falls back. */
  @ParameterizedTest
  @ValueSource(strings = {"INTERVAL 5 HOURS", "INTERVAL 2 DAYS", "INTERVAL 1 MONTH"})
  void aRangeHaloFollowsTheValues(String offset) {
    set("spark.sql.session.timeZone", "America/Los_Angeles");
    set(Setting.PIECE_BYTES, "7k");
    view(
        "d",
        "SELECT id, IF(id < 9, NULL, TIMESTAMP '2023-01-20 00:00:00' + make_dt_interval(0, int(id), 0, 0)) t, id % 7 x FROM range(0, 1800, 1, 4)");
    splitAndMatch(
        "sum(x) OVER (#1 RANGE ~ PRECEDING), max(id) OVER (#1 RANGE BETWEEN UNBOUNDED PRECEDING AND ~ FOLLOWING), count(*) OVER (#1 RANGE BETWEEN ~ FOLLOWING AND UNBOUNDED FOLLOWING)"
            .replace("~", offset),
        "ORDER BY t");
  }

  /** Each input partition sends many payloads to a bucket, and ties keep the order of the input. */
  @ParameterizedTest
  @ValueSource(strings = {"ORDER BY t", "PARTITION BY k ORDER BY t"})
  void tiesKeepTheirInputOrderAcrossPayloads(String window) {
    set(Setting.TASK_BYTES, "64k");
    view("d", "SELECT id, int(id % 10 = 0) k, id % 7 t FROM range(0, 6000, 1, 3)");
    String calls = "lag(id) OVER w, lead(id, 2) OVER w, row_number() OVER w";
    assertThatQuery(query(calls, window))
        .runsAsPrefixScan()
        .splitsKeys()
        .matches(query(calls, window + ", id"));
  }

  /** The input comes through a shuffle, so its ties may arrive in any order. */
  @Test
  void tasksAgreeOnTheOrderOfTies() {
    String query =
        "SELECT x, lag(x) OVER w, lead(x) OVER w FROM (SELECT /*+ REPARTITION(5, s) */ t, id * 37 % 101 x, s FROM d) WINDOW w AS (ORDER BY t)";
    List<Row> rows = assertThatQuery(query).runsAsPrefixScan().splitsKeys().rows();
    assertThat(rows).hasSize(2400);
    for (int i = 1; i < rows.size(); i++) {
      assertThat(rows.get(i).get(1)).isEqualTo(rows.get(i - 1).get(0));
      assertThat(rows.get(i - 1).get(2)).isEqualTo(rows.get(i).get(0));
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "sum(x) OVER (#1 ROWS BETWEEN 2000 PRECEDING AND 2000 FOLLOWING)",
        "lag(s, 2100) OVER w",
        "min(x) OVER (#1 RANGE 2147483647 PRECEDING)"
      })
  void aHaloPastItsCapLeavesTheKeyWholeAndSpills(String call) {
    set(Setting.TASK_BYTES, "64k");
    set(Setting.PIECE_BYTES, "20k");
    String query = query(call, "ORDER BY id");
    QueryAssert result = assertThatQuery(query).runsAsPrefixScan().spills().matches(query);
    assertThat(result.metric(Metric.PIECES)).isZero();
    assertThat(result.metric(Metric.PAGED_ROWS)).isEqualTo(2400);
    assertThat(result.metric(Metric.CPU_ROWS)).isEqualTo(2400);
    assertThat(result.metric(Metric.GPU_ROWS)).isZero();
  }

  /** Adding from the left reaches minus infinity first, whichever way the terms are grouped. */
  @ParameterizedTest
  @ValueSource(ints = {1, 5, 300})
  void aReverseSumKeepsTheInfinityThatItReachesFirst(int gap) {
    view(
        "d",
        "SELECT id, IF(id %% %1$d > 0, 0, IF(id < 2 * %1$d, -1e308, 1e308)) x FROM range(0, 6 * %1$d, 1, 3)"
            .formatted(gap));
    String query = query("sum(x) OVER (#1 " + Sql.REVERSE + ")", "ORDER BY id");
    assertThat(assertThatQuery(query).runsAsPrefixScan().matches(query).column(1))
        .startsWith(Double.NEGATIVE_INFINITY);
  }

  private QueryAssert splitAndMatch(String calls, String window) {
    String query = query(calls, window);
    return assertThatQuery(query).runsAsPrefixScan().splitsKeys().matches(query);
  }

  private static String query(String calls, String window) {
    return "SELECT id, %s FROM d WINDOW w AS (%s)"
        .formatted(
            calls
                .replace("#1", window)
                .replace("#2", "ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING"),
            window);
  }
}
