package io.gpuscan.spark;

import static org.apache.spark.sql.functions.expr;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeFalse;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.gpuscan.spark.internal.config.Setting;
import io.gpuscan.spark.internal.interop.JavaUnaryExec;
import java.util.Arrays;
import java.util.List;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.util.VersionUtils;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Spark's own ways to write an as-of join give Spark's own rows. */
class AsOfBuiltinsTest extends AsOfSuite {
  /** Right rows with equal times differ only in id, since Spark may choose any of them. */
  @BeforeEach
  void loadTables() {
    set(Setting.REWRITE_BUILTINS, true);
    set("spark.sql.session.timeZone", "UTC");
    view(
        "l",
        "SELECT id i, nullif(id % 4, 3) k, nullif(pmod(hash(id), 70), 9) t FROM range(0, 150, 1, 2)");
    view(
        "r",
        "SELECT *, nullif(t % 5, 0) v FROM (SELECT id, nullif(id % 3, 2) k, nullif(pmod(hash(id, 1), 12) * 5, 10) t FROM range(0, 40, 1, 2))");
    view("lt", "SELECT i, k, timestamp_seconds(t) t FROM l");
    view("rt", "SELECT k, timestamp_seconds(t) t, v FROM r");
  }

  /** The call behind merge_asof, which only Scala hides. Its class differs between versions. */
  @SuppressWarnings("unchecked")
  private Dataset<Row> mergeAsOf(
      String left, String right, String how, String tolerance, boolean exact, String direction)
      throws ReflectiveOperationException {
    Dataset<Row> l = session.table(left);
    Dataset<Row> r = session.table(right).drop("id");
    return (Dataset<Row>)
        Arrays.stream(l.getClass().getMethods())
            .filter(
                method ->
                    method.getName().equals("joinAsOf")
                        && method.getParameterTypes()[3] == Column.class)
            .findFirst()
            .orElseThrow()
            .invoke(
                l,
                r,
                l.col("t"),
                r.col("t"),
                l.col("k").equalTo(r.col("k")),
                how,
                tolerance == null ? null : expr(tolerance),
                exact,
                direction);
  }

  /** Right times are multiples of 5, so no two within a tolerance of 4 are equally near. */
  @ParameterizedTest
  @CsvSource({
    "l, r, left, , true, backward",
    "l, r, inner, 3, false, backward",
    "l, r, left, 3, true, forward",
    "lt, rt, inner, , false, forward",
    "l, r, left, 4, true, nearest",
    "lt, rt, left, INTERVAL 4 SECONDS, false, nearest"
  })
  void sparksNodeRunsAsOurs(
      String left, String right, String how, String tolerance, boolean exact, String direction)
      throws ReflectiveOperationException {
    mergeAsOf(left, right, how, tolerance, exact, direction)
        .toDF("i", "k", "t", "rk", "rt", "v")
        .createOrReplaceTempView("joined");

    assertAsSpark("SELECT * FROM joined");
  }

  @Test
  void theNearestRowIsAsFarAsSparks() throws ReflectiveOperationException {
    for (boolean exact : List.of(true, false)) {
      mergeAsOf("l", "r", "left", null, exact, "nearest")
          .toDF("i", "k", "t", "rk", "rt", "v")
          .createOrReplaceTempView("joined");

      assertAsSpark("SELECT i, abs(t - rt) FROM joined");
    }
  }

  @Test
  void sparksNodeStaysWithSparkWhereClocksChangeOrWithoutTheSetting()
      throws ReflectiveOperationException {
    set("spark.sql.session.timeZone", "Europe/Paris");
    new QueryAssert(mergeAsOf("lt", "rt", "left", null, true, "backward"))
        .explainsThat("the clocks of Europe/Paris");

    set(Setting.REWRITE_BUILTINS, false);
    assertThat(
            new QueryAssert(mergeAsOf("l", "r", "left", null, true, "backward"))
                .operators(JavaUnaryExec.class))
        .isEmpty();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "l LEFT ASOF JOIN (SELECT k, t, v FROM r) r MATCH_CONDITION (l.t >= r.t) ON l.k = r.k",
        "l ASOF JOIN (SELECT k, t u, v FROM r) r MATCH_CONDITION (r.u > l.t) USING (k)",
        "lt LEFT ASOF JOIN rt MATCH_CONDITION (lt.t > rt.t) ON lt.k = rt.k"
      })
  void sparksSqlRunsAsOurs(String join) {
    assumeTrue(
        !isSpark3() && VersionUtils.minorVersion(session.version()) >= 3, "It needs Spark 4.3.");
    set("spark.sql.join.asofJoin.enabled", true);

    assertAsSpark("SELECT * FROM " + join);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "l LEFT JOIN LATERAL (SELECT v FROM r WHERE r.k = l.k AND r.t <= l.t ORDER BY r.t DESC LIMIT 1)",
        "l JOIN LATERAL (SELECT t u, v FROM r WHERE l.k <=> r.k AND l.t < r.t ORDER BY u LIMIT 1) q ON true",
        "l, LATERAL (SELECT * FROM r WHERE r.t < l.t AND v > 1 ORDER BY t DESC, id LIMIT 1)",
        "l LEFT JOIN LATERAL (SELECT id FROM r WHERE r.k = l.k AND r.t >= l.t AND l.i > 9 ORDER BY t, nullif(id % 2, 0) DESC, id DESC LIMIT 1)",
        "l LEFT JOIN LATERAL (SELECT nvl(v, -1) w, 7 c FROM r WHERE r.k = l.k AND r.t BETWEEN l.t - 3 AND l.t ORDER BY t DESC LIMIT 1)",
        "l LEFT JOIN LATERAL (SELECT v FROM r WHERE r.k = l.k AND r.t <= bigint(l.t) AND l.t - r.t < 4L ORDER BY t DESC LIMIT 1)",
        "lt LEFT JOIN LATERAL (SELECT v FROM rt WHERE rt.k = lt.k AND rt.t > lt.t AND rt.t <= lt.t + INTERVAL 3 SECONDS ORDER BY t LIMIT 1)",
        "l LEFT JOIN LATERAL (SELECT o.t FROM l o WHERE o.k = l.k AND o.t < l.t ORDER BY o.t DESC LIMIT 1)"
      })
  void aLateralSubqueryRunsAsOurs(String join) {
    assumeLateralLimits();

    assertAsSpark("SELECT * FROM " + join);
  }

  @Test
  void aConditionOnBothSidesStaysWithSpark() {
    assumeLateralLimits();
    view("l", "SELECT * FROM VALUES (1, 'a', 6), (2, '*', 6) d(i, k, t)");
    view("r", "SELECT * FROM VALUES ('a', 2, 20), ('b', 5, 50) d(k, t, v)");

    QueryAssert result =
        assertThatQuery(
            "SELECT i, q.* FROM l LEFT JOIN LATERAL (SELECT t, v FROM r WHERE (r.k = l.k OR l.k = '*') AND r.t <= l.t ORDER BY t DESC LIMIT 1) q ORDER BY i");

    assertThat(result.explainsThat("reads both sides").rows())
        .map(Row::toString)
        .containsExactly("[1,2,20]", "[2,5,50]");
  }

  /** None of these is the closest row, though each looks much like it. */
  @ParameterizedTest
  @ValueSource(
      strings = {
        "r.t <= l.t ORDER BY t LIMIT 1",
        "r.t <= l.t ORDER BY t DESC LIMIT 2",
        "r.t <= l.t AND r.t <= l.i ORDER BY t DESC LIMIT 1",
        "r.t <= l.t AND l.t - r.t > 6 ORDER BY t DESC LIMIT 1",
        "r.t <= l.t AND r.v < l.k + 2 ORDER BY t DESC LIMIT 1"
      })
  void otherSubqueriesKeepTheirMeaning(String rest) {
    assumeLateralLimits();
    allowBroadcasts();
    String query =
        "SELECT * FROM l LEFT JOIN LATERAL (SELECT t, v FROM r WHERE r.k = l.k AND " + rest + ")";

    assertThat(assertThatQuery(query).matches(query).plan()).doesNotContain("asof_", "AsOf");
  }

  /** A sort key beyond the time rules out the broadcast plan. */
  private void assertAsSpark(String query) {
    QueryAssert shuffled = assertThatQuery(query).runsAsPrefixScan();
    allowBroadcasts();
    shuffled.matches(query);
    if (!query.contains(", id")) {
      RowMatcher.assertSame(assertBroadcast(query).rows(), shuffled.rows(), query);
    }
    shuffleBothSides();
  }

  private void assumeLateralLimits() {
    assumeFalse(isSpark3(), "Spark 3.5 refuses a LIMIT in a correlated subquery.");
  }
}
