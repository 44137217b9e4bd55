package io.gpuscan.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.gpuscan.spark.internal.config.Setting;
import io.gpuscan.spark.internal.plan.PrefixScanExec;
import io.gpuscan.spark.internal.resources.Metric;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A window that runs in place takes over the columns of the window below it. */
class StackedWindowsTest extends EngineSuite {
  private static final int ROWS = 3000;
  private static final String BELOW =
      "SELECT *, lag(t) OVER w before, lag(s, 2, 'none') OVER w text, sum(x) OVER w total FROM d WINDOW w AS (PARTITION BY k ORDER BY t)";

  @BeforeEach
  void createTable() {
    set(Setting.REWRITE_BUILTINS, true);
    set("spark.sql.inMemoryColumnarStorage.batchSize", 100);
    set("spark.sql.shuffle.partitions", 2);
    view(
        "d",
        """
        SELECT id, IF(id %% 13 = 0, NULL, string(id %% 7)) k, id * 7919 %% 3001 t, id %% 5 g,
          IF(id %% 3 = 0, NULL, cast(id / 4 AS DECIMAL(12, 2))) x, IF(id %% 4 = 0, NULL, repeat('ab', int(id %% 9))) s,
          struct(id, array(string(id))) n
        FROM range(0, %d, 1, 2)
        """
            .formatted(ROWS));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          sum(IF(t - before > 9, 1, 0)) OVER (PARTITION BY k ORDER BY t)         | true
          concat(lag(text) OVER w, max(total) OVER w, string(lag(n) OVER w))         | true
          sum(before) OVER (PARTITION BY k ORDER BY t RANGE 50 PRECEDING)        | true
          sum(before) OVER (PARTITION BY k ORDER BY t DESC)                      | false
          sum(before) OVER (PARTITION BY k, g ORDER BY t)                        | false
          rank() OVER (PARTITION BY k ORDER BY total DESC, text)                 | false
          sum(total) OVER (PARTITION BY k)                                       | false
          """)
  void theyAreSortedOnlyForOtherKeys(String call, boolean sorted) {
    QueryAssert result =
        likeStock(
            "SELECT *, %s FROM (%s) WINDOW w AS (PARTITION BY k ORDER BY t)"
                .formatted(call, BELOW));
    assertThat(result.shuffles()).isOne();
    assertThat(result.metric(Metric.INHERITED_ROWS)).isEqualTo(ROWS);
    assertThat(result.metric(Metric.PRESORTED_ROWS)).isEqualTo(sorted ? ROWS : 0);
  }

  @Test
  void tiesKeepTheirGroupsUpAChain() {
    String query = "SELECT id, k, g, s, id c FROM d";
    for (int i = 0; i < 4; i++) {
      query =
          "SELECT id, k, g, s, (sum(c) OVER w + rank() OVER w + c) %% 1000 c FROM (%s) WINDOW w AS (PARTITION BY k ORDER BY g)"
              .formatted(query);
    }
    assertThat(likeStock(query).metric(Metric.PRESORTED_ROWS)).isEqualTo(3 * ROWS);
  }

  @Test
  void aTopKTakesThemOverToo() {
    String query =
        "SELECT * FROM (SELECT *, rank() OVER (PARTITION BY k ORDER BY total DESC) r FROM (%s)) WHERE r <= 2"
            .formatted(BELOW);
    assertThat(likeStock(query).metric(Metric.INHERITED_ROWS)).isEqualTo(ROWS);
  }

  /** The first filter passes whole batches until late, and ties show the order of the input. */
  @ParameterizedTest
  @ValueSource(
      strings = {"k IS NULL OR before IS NULL OR before < 2500", "before % 2 = 0", "before < 0"})
  void aFilterBetweenThemLosesNoRow(String condition) {
    QueryAssert result =
        likeStock(
            "SELECT *, lag(id) OVER (PARTITION BY k ORDER BY g) FROM (%s) WHERE %s"
                .formatted(BELOW, condition));
    assertThat(result.metric(Metric.INHERITED_ROWS)).isZero();
  }

  /** The window below fits one step, and the one above has too many results for that. */
  @Test
  void rowsThatDoNotFitAStepAreDivided() {
    set(Setting.TASK_BYTES, "2m");
    String sums =
        IntStream.range(1, 50)
            .mapToObj("sum(total) OVER (PARTITION BY k ORDER BY g ROWS %d PRECEDING)"::formatted)
            .collect(Collectors.joining(", "));
    QueryAssert result = likeStock("SELECT *, %s FROM (%s)".formatted(sums, BELOW));
    assertThat(result.operators(PrefixScanExec.class))
        .map(scan -> scan.metrics().apply(Metric.SPILL_BYTES.key()).value() > 0)
        .containsExactly(true, false);
  }

  @Test
  void anErrorBetweenThemLeavesNothingBehind() {
    useAnsi();
    String query =
        "SELECT sum(1 DIV (before - 2900)) OVER (PARTITION BY k ORDER BY t) FROM (%s)"
            .formatted(BELOW);
    assertThatThrownBy(() -> assertThatQuery(query)).hasMessageContaining("DIVIDE_BY_ZERO");
  }

  private QueryAssert likeStock(String query) {
    return assertThatQuery(query).usesPrefixScan().ranOnChosenEngine().matches(query);
  }
}
