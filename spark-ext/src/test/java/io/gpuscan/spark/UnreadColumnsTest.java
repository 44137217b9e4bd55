package io.gpuscan.spark;

import static io.gpuscan.sql.internal.interop.Scala.list;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.gpuscan.spark.internal.config.Setting;
import io.gpuscan.spark.internal.plan.PrefixScanExec;
import io.gpuscan.spark.internal.resources.Metric;
import java.util.stream.Collectors;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A window returns only those of its input's columns that the query goes on to read. */
class UnreadColumnsTest extends EngineSuite {
  @BeforeEach
  void createTable() {
    set(Setting.REWRITE_BUILTINS, true);
    view(
        "d",
        """
        SELECT string(id % 3) k, id t, id * 7 % 11 x, struct(id % 5 n) s
        FROM range(0, 9000, 1, 2)
        """);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          SELECT sum(x) OVER (PARTITION BY k ORDER BY t) FROM d | ''
          SELECT x, lag(k) OVER (PARTITION BY k ORDER BY t) FROM d | x
          SELECT k, s, max(x) OVER (PARTITION BY k ORDER BY t) FROM d | k s
          SELECT t, avg(x) OVER (PARTITION BY k ORDER BY t) FROM d | t
          SELECT t, rank() OVER (PARTITION BY s ORDER BY x) FROM d | t
          SELECT c FROM (SELECT *, sum(x) OVER (PARTITION BY k ORDER BY t) c FROM d) WHERE c % 9 > x | x
          """)
  void theOthersAreLeftOut(String query, String returned) {
    for (boolean adaptive : new boolean[] {true, false}) {
      set("spark.sql.adaptive.enabled", adaptive);
      QueryAssert result = assertThatQuery(query).runsAsPrefixScan().matches(query);
      assertThat(
              list(result.operators(PrefixScanExec.class).get(0).output()).stream()
                  .map(Attribute::name)
                  .filter(name -> name.length() == 1 && !name.equals("c"))
                  .collect(Collectors.joining(" ")))
          .isEqualTo(returned);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"PARTITION BY k", ""})
  void windowsThatReturnDifferentColumnsShareTheirSplitKeys(String partition) {
    useTinyBudgets();
    String query =
        """
        WITH w AS (SELECT *, sum(x) OVER (%s ORDER BY t) c FROM d)
        SELECT t, c FROM w UNION ALL SELECT x, c FROM w
        """
            .formatted(partition);
    QueryAssert result = assertThatQuery(query).runsAsPrefixScan().splitsKeys().matches(query);
    assertThat(result.metric(Metric.SHARED_SHUFFLES)).isEqualTo(1);
  }

  @Test
  void anErrorStillNamesItsFunction() {
    String query = "SELECT t, gpu_clamped_cumsum(x, x, 5) OVER (PARTITION BY k ORDER BY t) FROM d";
    assertThatThrownBy(() -> assertThatQuery(query)).hasMessageContaining("gpu_clamped_cumsum");
  }
}
