package io.gpuscan.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.gpuscan.spark.internal.config.Setting;
import io.gpuscan.spark.internal.resources.Metric;
import io.gpuscan.sql.internal.interop.Scala;
import io.gpuscan.sql.internal.interop.Trees;
import io.gpuscan.sql.internal.shortcut.DecimalMean;
import io.gpuscan.sql.internal.shortcut.DoubleToDecimal;
import io.gpuscan.sql.internal.shortcut.Shortcut;
import io.gpuscan.sql.internal.shortcut.ZonedDifference;
import java.util.List;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.aggregate.HashAggregateExec;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Whole queries whose averages and RANGE bounds take short cuts, against stock Spark. {@code
 * ShortcutEdgesTest} has many more values.
 */
class ShortcutsTest extends EngineSuite {
  @BeforeEach
  void rewriteBuiltins() {
    set(Setting.REWRITE_BUILTINS, true);
  }

  /** A frame of 32 rows puts half of the means on a tie. */
  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void decimalAveragesAndSumsAreSparks(boolean generated) {
    set("spark.sql.ansi.enabled", generated);
    set("spark.sql.codegen.wholeStage", generated);
    set("spark.sql.codegen.factoryMode", generated ? "CODEGEN_ONLY" : "NO_CODEGEN");
    view(
        "d",
        """
        SELECT id, id % 3 k, cast(x / 100 AS DECIMAL(7, 2)) tiny, cast(x * 99.99 AS DECIMAL(11, 2)) short,
          cast(x * 999.99 AS DECIMAL(12, 2)) money, cast(x * 99999999999 AS DECIMAL(18, 0)) whole,
          cast(x / 7 AS DECIMAL(24, 17)) fine, cast(x / 7 AS DECIMAL(28, 21)) finest
        FROM (SELECT id, IF(id < 9 OR id % 211 = 0, NULL, decimal(xxhash64(id) % 9999999)) x FROM range(900))""");
    String query =
        """
        SELECT id, sum(tiny) OVER w, avg(tiny) OVER w, avg(short) OVER w, sum(money) OVER w, avg(money) OVER w,
          try_avg(whole) OVER w, avg(fine) OVER w, avg(finest) OVER w
        FROM d WINDOW w AS (PARTITION BY k ORDER BY id ROWS 31 PRECEDING)""";

    QueryAssert result = assertThatQuery(query).runsAsPrefixScan().matches(query);

    assertThat(shortcuts(result)).contains(DoubleToDecimal.class, DecimalMean.class);
  }

  /** Spark sums the unscaled values of so short a decimal. */
  @Test
  void aShortDecimalIsShuffledOnce() {
    view("d", "SELECT id, cast(xxhash64(id) % 99999999 AS DECIMAL(8, 0)) x FROM range(5000)");
    String query = "SELECT x, @(x) OVER (PARTITION BY id % 7 ORDER BY id) FROM d";
    String sum = query.replace("@", "sum");

    QueryAssert result = assertThatQuery(sum).runsAsPrefixScan().matches(sum);

    assertThat(result.metric(Metric.SHUFFLE_BYTES))
        .isPositive()
        .isEqualTo(assertThatQuery(query.replace("@", "max")).metric(Metric.SHUFFLE_BYTES));
  }

  /** The rows are half an hour apart, over both of a year's changes. Samoa also skipped a day. */
  @ParameterizedTest
  @ValueSource(strings = {"America/Los_Angeles", "Pacific/Apia"})
  void aRangeOfDaysFollowsTheClocks(String zone) {
    set("spark.sql.session.timeZone", zone);
    set(Setting.PIECE_BYTES, "400k");
    view(
        "d",
        "SELECT id, IF(id % 997 = 0, NULL, timestamp_seconds(1314835200 + id * 1800)) t FROM range(11000)");
    String query =
        """
        SELECT id, count(*) OVER (ORDER BY t RANGE INTERVAL 1 DAY PRECEDING),
          sum(id) OVER (ORDER BY t RANGE BETWEEN INTERVAL '9 0' DAY TO HOUR PRECEDING AND INTERVAL '8 23' DAY TO HOUR PRECEDING),
          count(*) OVER (PARTITION BY id % 2 ORDER BY t DESC RANGE INTERVAL 25 HOURS PRECEDING)
        FROM d""";

    assertThatQuery(query).runsAsPrefixScan().splitsKeys().matches(query);
  }

  /** The gaps between an account's events span a change of the clocks. */
  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void visitsAreFoundAndAggregatedOnce(boolean generated) {
    set("spark.sql.session.timeZone", "America/Los_Angeles");
    set("spark.sql.codegen.wholeStage", generated);
    // The aggregate spills, and merges its sorted runs.
    set("spark.sql.TungstenAggregate.testFallbackStartsAt", "2, 5");
    view(
        "d",
        "SELECT id % 40 k, timestamp_seconds(1319000000 + id * 2000 + xxhash64(id) % 999) t, IF(id % 7 = 0, NULL, cast(id AS DECIMAL(12, 2))) x FROM range(0, 2000, 1, 3) WHERE xxhash64(id, 1) % 3 = 0");
    String query =
        """
        SELECT k, visit, count(*), sum(x), avg(x), max(gap), count(x) FILTER (WHERE x > 900) FROM (
          SELECT *, sum(IF(gap > INTERVAL 2 DAYS, 1, 0)) OVER (PARTITION BY k ORDER BY t) visit
          FROM (SELECT *, t - lag(t) OVER (PARTITION BY k ORDER BY t) gap FROM d))
        GROUP BY k, visit""";

    QueryAssert result = assertThatQuery(query).runsAsPrefixScan().matches(query);

    assertThat(shortcuts(result)).contains(ZonedDifference.class);
    assertThat(result.operators(HashAggregateExec.class)).hasSize(1);
  }

  @Test
  void aBoundBeyondTheLastTimestampFails() {
    set("spark.sql.session.timeZone", "Europe/Berlin");
    String query =
        """
        SELECT count(*) OVER (ORDER BY timestamp_micros(9223372036854775807 - id)
          RANGE BETWEEN CURRENT ROW AND INTERVAL 2 DAYS FOLLOWING) FROM range(3)""";

    Throwable ours = catchThrowable(() -> assertThatQuery(query));
    set(Setting.ENABLED, false);
    Throwable sparks = catchThrowable(() -> assertThatQuery(query));

    assertThat(ExceptionUtils.getRootCause(ours))
        .isInstanceOf(ArithmeticException.class)
        .hasSameClassAs(ExceptionUtils.getRootCause(sparks));
  }

  private static List<Class<?>> shortcuts(QueryAssert result) {
    return result.operators(SparkPlan.class).stream()
        .flatMap(plan -> Scala.list(plan.expressions()).stream())
        .flatMap(Trees::all)
        .filter(Shortcut.class::isInstance)
        .<Class<?>>map(Object::getClass)
        .toList();
  }
}
