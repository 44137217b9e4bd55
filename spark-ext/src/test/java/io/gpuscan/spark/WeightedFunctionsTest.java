package io.gpuscan.spark;

import static io.gpuscan.spark.WeightedReference.DIGITS;
import static java.math.BigDecimal.ONE;
import static org.apache.spark.sql.functions.col;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.gpuscan.spark.internal.config.Setting;
import io.gpuscan.sql.Decay;
import io.gpuscan.sql.GpuFunctions;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.expressions.Window;
import org.apache.spark.sql.expressions.WindowSpec;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** The exponentially weighted family. The Python tests also compare it with pandas and Polars. */
class WeightedFunctionsTest extends SeriesSuite {
  private static final double ALPHA = 0.01;
  private static final int HALFLIFE = 300;
  private static final int MIN_PERIODS = 3;

  /** Gaps, one of them longer than a block, and times that tie. */
  private static final String COLUMNS =
      """
      CASE WHEN #1 < 200 OR id BETWEEN 2000 AND 3300 THEN NULL WHEN #1 < 210 THEN double('NaN') ELSE #2 / 8D + 1000 END x,
      CASE WHEN #3 < 50 THEN NULL WHEN #3 < 55 THEN double('-Inf') ELSE #2 / 4D - #4 END y,
      id DIV 3 * 2 t""";

  @ParameterizedTest
  @CsvSource({
    "ONE_BATCH, false, true, false",
    "ONE_BATCH, true, false, true",
    "SPLIT_AND_SPILLED, false, true, true",
    "SPLIT_AND_SPILLED, false, false, false",
    "SPLIT_AND_SPILLED, true, true, false",
    "SPLIT_AND_SPILLED, true, false, true",
    "ROW_BY_ROW, false, false, true",
    "ROW_BY_ROW, true, true, false"
  })
  void everyStatisticMatchesItsDefinition(
      Way way, boolean timed, boolean adjust, boolean ignoreNulls) {
    series(6000, COLUMNS);
    String options =
        "%s, adjust => %s, ignore_nulls => %s, min_periods => %d"
            .formatted(
                timed ? "time => t, halflife => " + HALFLIFE : "alpha => " + ALPHA,
                adjust,
                ignoreNulls,
                MIN_PERIODS);
    String query =
        """
        SELECT id, k, x, y, t, gpu_ewma(x, @) OVER w, gpu_ewm_sum(x, @) OVER w, gpu_ewm_var(x, @) OVER w,
          gpu_ewm_std(x, @, bias => true) OVER w, gpu_ewm_cov(x, y, @) OVER w, gpu_ewm_corr(x, y, @) OVER w FROM d""";

    List<Row> rows = run(way, query.replace("@", options) + WINDOW);

    for (List<Row> key :
        rows.stream().collect(Collectors.groupingBy(row -> row.getLong(1))).values()) {
      Series single = new Series(timed, adjust, ignoreNulls);
      Series paired = new Series(timed, adjust, ignoreNulls);
      for (Row row : key) {
        single.step(row.getAs(2), row.getAs(2), row.getLong(4));
        paired.step(row.getAs(2), row.getAs(3), row.getLong(4));
        assertClose(row, 5, single.result(WeightedReference::mean));
        assertClose(
            row,
            6,
            single.result(sums -> sums.sum() * (ignoreNulls ? 1 : single.pending.doubleValue())));
        assertClose(row, 7, single.result(sums -> sums.variance(false)));
        assertClose(row, 8, single.result(sums -> Math.sqrt(sums.variance(true))));
        assertClose(row, 9, paired.result(WeightedReference::covariance));
        assertClose(row, 10, paired.result(WeightedReference::correlation));
      }
    }
  }

  /** Turns the rows of a key into weights. */
  private static final class Series {
    private final WeightedReference sums = new WeightedReference();
    private final boolean timed;
    private final boolean adjust;
    private final boolean ignoreNulls;
    private long lastTime;

    /** The decay since the last observation. */
    private BigDecimal pending = ONE;

    Series(boolean timed, boolean adjust, boolean ignoreNulls) {
      this.timed = timed;
      this.adjust = adjust;
      this.ignoreNulls = ignoreNulls;
    }

    void step(Double x, Double y, long time) {
      boolean seen = x != null && y != null && Double.isFinite(x + y);
      BigDecimal alpha = new BigDecimal(ALPHA);
      if (timed) {
        pending = new BigDecimal(StrictMath.pow(2, (lastTime - time) / (double) HALFLIFE));
      } else if (seen || !ignoreNulls) {
        pending = pending.multiply(ONE.subtract(alpha), DIGITS);
      }
      if (seen) {
        BigDecimal decay = adjust || timed ? pending : pending.divide(pending.add(alpha), DIGITS);
        sums.add(decay, adjust ? ONE : ONE.subtract(decay), x, y);
        pending = ONE;
        lastTime = time;
      }
    }

    Double result(Function<WeightedReference, Double> statistic) {
      return sums.count() < MIN_PERIODS ? null : statistic.apply(sums);
    }
  }

  private static void assertClose(Row row, int column, Double expected) {
    Double actual = row.getAs(column);
    if (actual == null
        || expected == null
        || !(Math.abs(actual - expected) <= 1e-9 * (1 + Math.abs(expected)))) {
      assertThat(actual).as("column %d of %s", column, row).isEqualTo(expected);
    }
  }

  /** The values are those of the ewm_ rows of window-cases.tsv. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          gpu_ewma(x, 0.5, @)                      | null 6.0 6.0 2.8 7.230769231
          gpu_ewma(x, span => 3, @)                | null 6.0 6.0 2.8 7.230769231
          gpu_ewma(x, com => 1, @)                 | null 6.0 6.0 2.8 7.230769231
          gpu_ewma(x, halflife => 1, @)            | null 6.0 6.0 2.8 7.230769231
          gpu_ewma(x, 0.5, false, @)               | null 6.0 6.0 3.333333333 6.666666667
          gpu_ewma(x, 0.5, min_periods => 2, @)    | null null null 2.8 7.230769231
          gpu_ewm_var(x, 0.5, @)                   | null null null 8.0 25.454545455
          gpu_ewm_var(x, 0.5, bias => true, @)     | null 0.0 0.0 2.56 13.25443787
          gpu_ewm_var(x, 1, @)                     | null null null null null
          gpu_ewm_corr(x, 0.1, 0.3, @)             | null null null null null
          gpu_ewm_var(0.1, 0.3, @)                 | null 0.0 0.0 0.0 0.0
          """)
  void gapsDecayAsInPandas(String call, String expected) {
    view("d", "SELECT * FROM VALUES (1, NULL), (2, 6D), (3, NULL), (4, 2D), (5, 10D) d(t, x)");

    assertThat(rounded(call.replace("@", "ignore_nulls => false"))).isEqualTo(expected);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          t                                              | 10
          t + 9000000000000000000                        | 10
          (t - 20) * 400000000000000000                  | 4e18
          t / 100D                                       | 0.1
          float(t)                                       | 10
          CAST(t * .001 + 123456789012345 AS DEC(18, 3)) | 0.01
          CAST(t AS DEC(30, 3))                          | 10
          date_add(DATE '1969-12-20', t)                 | INTERVAL 240 HOURS
          timestamp_micros(t + 4000000000000000)         | INTERVAL 10 MICROSECONDS
          TIMESTAMP_NTZ '1900-01-01 00:00:00' + INTERVAL 1000 DAYS * t | INTERVAL 10000 DAYS
          """)
  void timeMayBeOfAnyOfItsTypes(String time, String halflife) {
    view("d", "SELECT * FROM VALUES (0, 16D), (10, 4D), (40, 1D) d(t, x)");
    String options = "(x, time => %s, halflife => %s)".formatted(time, halflife);

    assertThat(rounded("gpu_ewm_sum" + options)).isEqualTo("16.0 12.0 2.5");
    choose(Way.ROW_BY_ROW);
    assertThat(rounded("gpu_ewma" + options)).isEqualTo("16.0 8.0 2.105263158");
  }

  @Test
  void aCenturyOfHalfLivesOfASecondForgetsThePast() {
    view(
        "d",
        "SELECT timestamp_seconds(t) t, x FROM VALUES (0L, 1e300), (1, -1e300), (3200000000, 3), (3200000001, 6), (NULL, 9) d(t, x)");

    assertThat(rounded("gpu_ewm_var(x, time => t, halflife => INTERVAL 1 SECOND)"))
        .isEqualTo("null null Infinity Infinity 4.5");
  }

  private String rounded(String call) {
    QueryAssert result = assertThatQuery("SELECT round(" + call + " OVER (ORDER BY t), 9) FROM d");
    boolean enabled = Boolean.parseBoolean(session.conf().get(Setting.ENABLED.key(), "true"));
    return (enabled ? result.runsAsPrefixScan() : result.runsRowByRow())
        .column(0).stream().map(String::valueOf).collect(Collectors.joining(" "));
  }

  @ParameterizedTest
  @EnumSource
  void aTimeThatGoesBackwardIsAnError(Way way) {
    series(5000, "IF(id = 4001, 3990, id) t");
    choose(way);

    assertThatThrownBy(
            () ->
                assertThatQuery(
                    "SELECT gpu_ewm_std(id, halflife => 5, time => t) OVER w FROM d" + WINDOW))
        .hasMessageContaining("gpu_ewm_std: time goes backward");
  }

  @Test
  void aSlidingFrameWeighsOnlyItsOwnRows() {
    series(1500, "IF(#1 < 200, NULL, #2) x, id DIV 2 t");
    String query =
        """
        SELECT id, gpu_ewm_var(x, span => 9, adjust => false, ignore_nulls => false) OVER w, gpu_ewm_sum(x, halflife => 9, time => t) OVER w
        FROM d WINDOW w AS (PARTITION BY k ORDER BY id ROWS BETWEEN 50 PRECEDING AND 2 FOLLOWING)""";

    assertThatQuery(query).runsAsPrefixScan().matches(query);
  }

  @Test
  void theDataFrameMethodsEqualTheSqlCalls() {
    series(200, COLUMNS + ", timestamp_seconds(id) at, id % 3 n");
    WindowSpec w = Window.partitionBy("k").orderBy("id");
    Column x = col("x");
    Column y = col("y");
    Column n = col("n");
    Stream<Column> calls =
        Stream.of(
            GpuFunctions.gpu_ewma(x, Decay.span(5).minPeriods(4).ignoreNulls(false)),
            GpuFunctions.gpu_ewm_sum(x, Decay.halflife(Duration.ofMinutes(1), col("at"))),
            GpuFunctions.gpu_ewm_var(x, Decay.com(2).adjust(false)),
            GpuFunctions.gpu_ewm_std(x, Decay.halflife(7), true),
            GpuFunctions.gpu_ewm_cov(x, y, Decay.halflife(7, col("t"))),
            GpuFunctions.gpu_ewm_corr(x, y, Decay.alpha(0.2)),
            GpuFunctions.gpu_clamped_cumsum(n, n, col("id")),
            GpuFunctions.gpu_clamped_cumsum(n, n, col("id"), col("k")),
            GpuFunctions.gpu_lag(x, n),
            GpuFunctions.gpu_lag(x, n, y));

    new QueryAssert(
            session
                .table("d")
                .select(
                    Stream.concat(Stream.of(col("id")), calls.map(call -> call.over(w)))
                        .toArray(Column[]::new)))
        .runsAsPrefixScan()
        .matches(
            """
            SELECT id, gpu_ewma(x, span => 5, min_periods => 4, ignore_nulls => false) OVER w,
              gpu_ewm_sum(x, halflife => INTERVAL 1 MINUTE, time => at) OVER w, gpu_ewm_var(x, com => 2, adjust => false) OVER w,
              gpu_ewm_std(x, halflife => 7, bias => true) OVER w, gpu_ewm_cov(x, y, halflife => 7, time => t) OVER w,
              gpu_ewm_corr(x, y, 0.2) OVER w, gpu_clamped_cumsum(n, n, id) OVER w, gpu_clamped_cumsum(n, n, id, k) OVER w,
              gpu_lag(x, n) OVER w, gpu_lag(x, n, y) OVER w FROM d"""
                + WINDOW);
  }
}
