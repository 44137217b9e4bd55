package io.gpuscan.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.gpuscan.spark.internal.config.Setting;
import io.gpuscan.spark.internal.plan.PrefixScanExec;
import io.gpuscan.spark.internal.resources.Metric;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.execution.SortExec;
import org.apache.spark.sql.execution.window.WindowExec;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Spark's own window functions, with the rewrite on. */
class RewriteBuiltinsTest extends EngineSuite {
  @BeforeEach
  void rewrite() {
    Sql.registerProduct(session);
    set(Setting.REWRITE_BUILTINS, true);
    view("d", RandomTable.query(1500, 3, 2));
  }

  @ParameterizedTest
  @FieldSource("io.gpuscan.spark.Sql#FRAMES")
  void aggregatesGiveSparksResultsTypesAndNullability(String frame) {
    useTinyBudgets();
    boolean rows = frame.startsWith("ROWS");
    set("spark.sql.ansi.enabled", frame.contains("FOLLOWING"));
    List<String> calls =
        new ArrayList<>(
            List.of(
                "sum(i32)",
                "sum(d7)",
                "sum(d18)",
                "sum(f32)",
                "min(day)",
                "max(d38)",
                "bool_or(bool)",
                "count(*)",
                "count(text)",
                "count(i8, bin)",
                "count(NULL)",
                "avg(i16)",
                "avg(d7)",
                "avg(d18)",
                "avg(odd)",
                "product(factor)"));
    if (rows) {
      calls.addAll(List.of("first(text) IGNORE NULLS", "last(d38) IGNORE NULLS"));
    }
    String query =
        "SELECT id, %s OVER w FROM d WINDOW w AS (PARTITION BY bool ORDER BY %s %s)"
            .formatted(String.join(" OVER w, ", calls), rows ? "ts, id" : "ts", frame);

    assertThatQuery(query).runsAsPrefixScan().splitsKeys().matches(query);
  }

  @ParameterizedTest
  @ValueSource(strings = {"ORDER BY", "PARTITION BY bool ORDER BY"})
  void ranksAreDistributed(String window) {
    useTinyBudgets();
    set(Setting.PIECE_BYTES, "10k");
    for (String order : List.of("code DESC, id", "odd, text", "i16 DESC")) {
      String number = order.endsWith("id") ? "row_number() OVER w, " : "";
      String query =
          "SELECT id, %srank() OVER w, dense_rank() OVER w FROM d WINDOW w AS (%s %s)"
              .formatted(number, window, order);

      assertThatQuery(query).runsAsPrefixScan().splitsKeys().matches(query);
    }
  }

  @Test
  void aRowNumberNeedsNoColumns() {
    set(Setting.PIECE_BYTES, "4k");
    String query = "SELECT row_number() OVER (ORDER BY 1) FROM d";

    assertThatQuery(query).runsAsPrefixScan().splitsKeys().matchesInOrder(query);
  }

  @Test
  void errorsAreSparks() {
    useAnsi();
    assertThatThrownBy(() -> assertThatQuery("SELECT sum(wide) OVER (ORDER BY id) FROM d"))
        .hasMessageContaining("ARITHMETIC_OVERFLOW");
  }

  @Test
  void whatStaysWithSparkDoesNotDragTheRestBack() {
    String query =
        "SELECT id, avg(d38) OVER w, approx_count_distinct(i8) OVER (ORDER BY id ROWS 1 PRECEDING), lag(text) OVER w FROM d WINDOW w AS (ORDER BY id)";
    QueryAssert result =
        assertThatQuery(query)
            .usesPrefixScan()
            .explainsThat("approx_count_distinct: the extension has no faster form")
            .explainsThat("averages of DECIMAL(38,3)")
            .matches(query);
    assertThat(result.operators(WindowExec.class))
        .singleElement()
        .matches(stock -> stock.windowExpression().size() == 2);
  }

  @ParameterizedTest
  @ValueSource(strings = {Sql.FORWARD, Sql.REVERSE, "ROWS BETWEEN 20 PRECEDING AND 3 FOLLOWING"})
  void rarerAggregatesAndTypes(String frame) {
    set(Setting.PIECE_BYTES, "200k");
    String query =
        """
        SELECT id, try_sum(wide) OVER w, sum(make_dt_interval(0, i8)) OVER w, avg(make_ym_interval(0, i8)) OVER w, count(i8, i16, i32, text, bin) OVER w,
               regr_count(f64, i8) OVER w, last(struct(text, array(i8))) OVER w, max_by(map(id, code), d38) OVER w, min(bin) OVER w,
               covar_samp(f64, i8) OVER w + 1e6, covar_pop(odd, i8) OVER w > 1e9
        FROM d WINDOW w AS (ORDER BY id %s)
        """
            .formatted(frame);
    assertThatQuery(query).runsAsPrefixScan().matches(query);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "sum(INTERVAL 100000000 YEARS) OVER (ORDER BY id)",
        "sum(INTERVAL 100000000 DAYS) OVER (ORDER BY id ROWS 1 PRECEDING)",
        "count(*) OVER (ORDER BY i8 RANGE 9 PRECEDING)",
        "count(*) OVER (ORDER BY i32 DESC RANGE 9 PRECEDING)"
      })
  void anOverflowHasSparksCondition(String call) {
    useAnsi();
    String query = "SELECT " + call + " FROM d";
    Throwable ours = catchThrowable(() -> assertThatQuery(query));
    set(Setting.ENABLED, false);
    assertThat(conditionOf(ours))
        .isEqualTo(conditionOf(catchThrowable(() -> assertThatQuery(query))));
  }

  /** Spark stops computing an upper bound once it has reached the last row. */
  @Test
  void aBoundThatIsNeverComputedCannotOverflow() {
    useAnsi();
    String query =
        "SELECT t, count(*) OVER (ORDER BY t RANGE BETWEEN CURRENT ROW AND 10 FOLLOWING) FROM VALUES (115Y), (122Y) AS v(t)";
    assertThatQuery(query).runsAsPrefixScan().matches(query);
  }

  /** Only Spark finds the largest array. Wherever a frame counts rows, the id breaks all ties. */
  @ParameterizedTest
  @ValueSource(
      strings = {
        "PARTITION BY s ORDER BY x DESC NULLS FIRST, id ROWS 2 PRECEDING",
        "PARTITION BY x ORDER BY s NULLS LAST, id DESC ROWS BETWEEN 1 PRECEDING AND 1 FOLLOWING",
        "PARTITION BY named_struct('s', s, 'odd', id % 2) ORDER BY x",
        "PARTITION BY s COLLATE UTF8_LCASE ORDER BY id RANGE 9 PRECEDING",
        "PARTITION BY x",
        "ORDER BY x, id ROWS 3 PRECEDING"
      })
  void anyOtherFunctionIsSparksOverRowsThatWeSorted(String window) {
    assumeSparkKnows(window);
    view(
        "odd",
        """
        SELECT id, elt(int(id % 5) + 1, 'a', 'A', '', 'b', NULL) s, map(id, array(id)) m,
          array(0D, -0D, double('nan'), -double('nan'), NULL, -1D, double('inf'))[int(id % 7)] x
        FROM range(0, 1500, 1, 3)""");
    String query =
        "SELECT id, s, x, m[id], max(array(hash(id), id)) OVER (" + window + ") FROM odd";

    assertThat(assertWeSorted(query).matchesWithNoMoreShuffles(query).shuffles()).isOne();
    useTinyBudgets();
    set("spark.sql.adaptive.enabled", false);
    set("spark.sql.shuffle.partitions", 2);
    assertThat(assertWeSorted(query).spills().matches(query).metric(Metric.PIECES)).isZero();
  }

  private QueryAssert assertWeSorted(String query) {
    QueryAssert result = assertThatQuery(query).runsRowByRow().usesPrefixScan().ranOnChosenEngine();
    assertThat(result.operators(SortExec.class)).as(result.plan()).isEmpty();
    assertThat(result.plan()).contains("WindowSort");
    return result;
  }

  @Test
  void sparksFunctionSeesTiesInTheOrderOfTheInput() {
    String query =
        "SELECT id, max(array(id)) OVER (PARTITION BY id % 3 ORDER BY id % 2 ROWS BETWEEN 1 PRECEDING AND 1 PRECEDING)[0] FROM range(0, 600, 1, 4)";

    assertThat(assertWeSorted(query).rows())
        .hasSize(600)
        .filteredOn(row -> row.getLong(0) >= 6)
        .allMatch(row -> row.getLong(1) == row.getLong(0) - 6);
  }

  @Test
  void rowsThatNeedNoShuffleKeepSparksSort() {
    String query =
        "SELECT id, max(array(id)) OVER (PARTITION BY k ORDER BY id) FROM (SELECT /*+ REPARTITION(2, k) */ id, id % 9 k FROM range(50))";

    assertThat(assertThatQuery(query).matches(query).operators(PrefixScanExec.class)).isEmpty();
  }

  /** Spark 3.5 lacks the rule that removes a constant key. */
  @Test
  void soDoesAConstantKeyThatHoldsAnArray() {
    set(
        "spark.sql.optimizer.excludedRules",
        "org.apache.spark.sql.catalyst.optimizer.EliminateWindowPartitions");
    String query =
        "SELECT id, sum(id) OVER (PARTITION BY array(1) ORDER BY id) FROM range(0, 3, 1, 2)";

    assertThat(assertThatQuery(query).matches(query).operators(PrefixScanExec.class)).isEmpty();
  }

  @Test
  void theRewriteIsOffByDefault() {
    session.conf().unset(Setting.REWRITE_BUILTINS.key());

    QueryAssert result = assertThatQuery("SELECT sum(i8) OVER (ORDER BY id) FROM d").runsRowByRow();
    assertThat(result.operators(PrefixScanExec.class)).isEmpty();
  }
}
