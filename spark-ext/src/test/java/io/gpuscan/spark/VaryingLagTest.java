package io.gpuscan.spark;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** gpu_lag, against a join on row numbers. */
class VaryingLagTest extends SeriesSuite {
  @ParameterizedTest
  @EnumSource
  void anOffsetMayDifferInEveryRow(Way way) {
    series(
        5000,
        """
        IF(#1 < 100, NULL, repeat(id, 3)) s, array(id, NULL) a,
        CASE WHEN #2 < 50 THEN NULL WHEN #2 < 60 THEN -9223372036854775808 WHEN #2 < 70 THEN 9223372036854775807
          WHEN #2 < 500 THEN #3 % 7 - 3 ELSE #3 * 9 - 4500 END n""");
    view("numbered", "SELECT *, row_number() OVER w place FROM d" + WINDOW);
    choose(way);

    QueryAssert result =
        assertThatQuery(
            "SELECT id, gpu_lag(s, n, -id) OVER w, gpu_lag(a, n) OVER w FROM d" + WINDOW);

    QueryAssert checked =
        switch (way) {
          case ONE_BATCH -> result.runsAsPrefixScan();
          case SPLIT_AND_SPILLED -> result.runsAsPrefixScan().spills();
          case ROW_BY_ROW -> result.runsRowByRow();
        };
    checked.matches(
        """
        SELECT here.id, IF(there.id IS NULL AND here.n IS NOT NULL, string(-here.id), there.s), there.a
        FROM numbered here LEFT JOIN numbered there ON here.k = there.k AND there.place = try_subtract(here.place, here.n)""");
  }

  @Test
  void aConstantOffsetIsLagOrLead() {
    series(500, "#1 x");

    assertThatQuery(
            "SELECT id, gpu_lag(x, 2Y) OVER w, gpu_lag(x, -3, 0.9) OVER w, gpu_lag(x, NULL, 1) OVER w FROM d"
                + WINDOW)
        .runsAsPrefixScan()
        .matches(
            "SELECT id, lag(x, 2) OVER w, lead(nullif(x, -1), 3, 0) OVER w, bigint(NULL) FROM d"
                + WINDOW);
  }

  @ParameterizedTest
  @EnumSource
  void aWindowWithNoKeysReachesAcrossAllItsInput(Way way) {
    series(5000, "4999 - 2 * id n");
    choose(way);

    QueryAssert result = assertThatQuery("SELECT id, gpu_lag(id, -n) OVER (ORDER BY id) FROM d");

    (way == Way.ROW_BY_ROW ? result.runsRowByRow() : result.runsAsPrefixScan())
        .matches("SELECT id, nullif(4999 - id, -1) FROM d");
  }

  @ParameterizedTest
  @EnumSource(names = {"ONE_BATCH", "ROW_BY_ROW"})
  void aDefaultWithNoNullElementsDoesNotHideThoseOfX(Way way) {
    series(3, "array(id, NULL) a");

    assertThat(run(way, "SELECT id, (gpu_lag(a, 1, array(id, 7)) OVER (ORDER BY id))[1] FROM d"))
        .extracting(row -> row.get(1))
        .containsExactly(7L, null, null);
  }

  @ParameterizedTest
  @EnumSource(names = {"ONE_BATCH", "ROW_BY_ROW"})
  void aLimitKeepsItsCountAndDoesNotHideLaterRows(Way way) {
    series(500, "#1 x");
    String query =
        "SELECT id, gpu_lag(id, -9) OVER w, row_number() OVER w FROM d WINDOW w AS (ORDER BY id) LIMIT 2";

    assertThat(run(way, query)).extracting(row -> row.get(1)).containsExactly(9L, 10L);
  }

  @Test
  void aKeyThatOnlySparkCanSortFallsBack() {
    series(500, "#1 x");
    String window = " OVER (PARTITION BY array(k) ORDER BY id) FROM d";

    assertThatQuery("SELECT id, gpu_lag(x, -1)" + window)
        .runsRowByRow()
        .explainsThat("BY has a key of type")
        .matches("SELECT id, lead(x)" + window);
  }

  @Test
  void aFilterOnTheRowNumberDoesNotHideLaterRows() {
    series(500, "#1 x");
    String query =
        "SELECT * FROM (SELECT id, %s OVER w, row_number() OVER w place FROM d"
            + WINDOW
            + ") WHERE place <= 2";

    assertThatQuery(query.formatted("gpu_lag(x, -5)"))
        .runsAsPrefixScan()
        .matches(query.formatted("lead(x, 5)"));
  }
}
