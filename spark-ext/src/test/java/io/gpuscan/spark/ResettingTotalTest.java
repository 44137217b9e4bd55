package io.gpuscan.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.gpuscan.spark.internal.resources.Metric;
import org.apache.spark.sql.AnalysisException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** gpu_resetting_cumsum, in our operator and row by row. */
class ResettingTotalTest extends EngineSuite {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          x, 10                                     | bigint        | 4 10 10 3 14 1
          x, 10, before => true                     | bigint        | 4 10 10 3 11 1
          x, 10.5                                   | bigint        | 4 10 10 13 11 1
          x, 9.5D, true                             | bigint        | 4 6 6 9 11 1
          x, NULL                                   | bigint        | 4 10 10 13 24 25
          x, IF(t = 1, 4, NULL)                     | bigint        | 4 6 6 9 20 21
          float(x), 10                              | double        | 4.0 10.0 10.0 3.0 14.0 1.0
          CAST(x / 10 AS DECIMAL(3, 1)), 1.001      | decimal(13,1) | 0.4 1.0 1.0 1.3 1.1 0.1
          make_ym_interval(0, x), INTERVAL 1 YEAR   | interval year to month | P4M P10M P10M P1Y1M P11M P1Y
          """)
  void restartsAtTheThreshold(String arguments, String type, String totals) {
    view("d", "SELECT * FROM VALUES (1, 4), (2, 6), (3, NULL), (4, 3), (5, 11), (6, 1) AS d(t, x)");
    String query = "SELECT gpu_resetting_cumsum(%s) OVER (ORDER BY t) FROM d".formatted(arguments);
    QueryAssert result = assertThatQuery(query).runsAsPrefixScan().matchesInOrder(query);
    assertThat(session.sql(query).schema().fields()[0].dataType().simpleString()).isEqualTo(type);
    assertThat(result.column(0).stream().map(String::valueOf)).containsExactly(totals.split(" "));
  }

  @Test
  void aLargeKeyStaysInOneTaskAndSpills() {
    useTinyBudgets();
    view("d", "SELECT id, pmod(xxhash64(id), 9) x FROM range(0, 9000, 1, 3)");
    String query = "SELECT id, gpu_resetting_cumsum(x, 100) OVER (ORDER BY id) FROM d";
    assertThat(
            assertThatQuery(query).runsAsPrefixScan().spills().matches(query).metric(Metric.PIECES))
        .isZero();
  }

  @Test
  void anOverflowIsAnErrorOrNull() {
    String query =
        "SELECT gpu_resetting_cumsum(9223372036854775807L, NULL) OVER (ORDER BY id) FROM range(3)";
    useAnsi();
    assertThatThrownBy(() -> assertThatQuery(query))
        .hasMessageContaining("the total overflows its type");
    set("spark.sql.ansi.enabled", false);
    assertThat(assertThatQuery(query).runsAsPrefixScan().column(0))
        .containsExactly(Long.MAX_VALUE, null, null);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          id                 | the argument threshold is missing
          id, now()          | threshold must be a number, but has type TIMESTAMP
          INTERVAL 1 DAY, 3  | threshold must be an interval of the same kind as x
          id, 3, id > 1      | before must be true or false
          """)
  void aBadCallIsAnAnalysisError(String arguments, String message) {
    assertThatThrownBy(
            () ->
                session.sql(
                    "SELECT gpu_resetting_cumsum(%s) OVER (ORDER BY id) FROM range(3)"
                        .formatted(arguments)))
        .isInstanceOf(AnalysisException.class)
        .hasMessageContaining(message);
  }
}
