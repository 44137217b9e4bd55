package io.gpuscan.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import io.gpuscan.spark.internal.config.Setting;
import io.gpuscan.spark.internal.plan.PrefixScanExec;
import io.gpuscan.spark.internal.resources.Metric;
import io.gpuscan.sql.internal.interop.Scala;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import org.apache.spark.sql.AnalysisException;
import org.apache.spark.sql.types.ArrayType;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Percentiles, distinct counts, lists and sets, against stock Spark. */
class HolisticFunctionsTest extends EngineSuite {
  private static final String SLIDING =
      "(PARTITION BY bool ORDER BY id ROWS BETWEEN 9 PRECEDING AND 2 FOLLOWING)";

  @TempDir static Path folder;

  @BeforeEach
  void loadTable() {
    Path table = folder.resolve("table");
    if (!Files.exists(table)) {
      session.sql(RandomTable.query(1200, 3, 2)).write().parquet(table.toString());
    }
    session.read().parquet(table.toString()).createOrReplaceTempView("d");
    set(Setting.REWRITE_BUILTINS, true);
  }

  /** A call for each column, with that in place of the #, over the window w. */
  private static String each(String call, List<String> columns) {
    return columns.stream()
        .map(column -> call.replace("#", column))
        .collect(Collectors.joining(", "));
  }

  private QueryAssert assertLikeSpark(String calls, String window) {
    String query = "SELECT id, %s FROM d WINDOW w AS %s".formatted(calls, window);
    return assertThatQuery(query).runsAsPrefixScan().matches(query);
  }

  /** As text, so that the last bit counts. */
  @Test
  void percentilesOfEveryTypeHaveSparksBits() {
    List<String> numbers =
        List.of(
            "i8",
            "i32",
            "wide",
            "f32",
            "factor",
            "(odd + 0)",
            "d7",
            "d18",
            "d38",
            "(ts - timestamp_micros(0))");
    assertLikeSpark(
        each("string(percentile(#, array(0, 0.1, 0.5, 0.77, 1)) OVER w)", numbers), SLIDING);
    assertLikeSpark(
        each(
            "string(median(#) OVER w), string(percentile_cont(0.3) WITHIN GROUP (ORDER BY # DESC) OVER w), percentile_disc(0.3) WITHIN GROUP (ORDER BY # DESC) OVER w",
            List.of("i64", "factor", "d7")),
        "(PARTITION BY day)");
    set("spark.sql.legacy.percentileDiscCalculation", true);
    assertLikeSpark(
        "percentile_disc(0.3) WITHIN GROUP (ORDER BY f64) OVER w", "(PARTITION BY day)");
  }

  @ParameterizedTest
  @ValueSource(strings = {"2", "40"})
  void anApproximatePercentileOfASmallFrameIsSparks(String width) {
    assertLikeSpark(
        each(
            "percentile_approx(#, array(0, 0.3, 0.5, 1)) OVER w",
            List.of("i8", "d18 DIV 1", "wide", "f32", "odd + 0", "odd32 + float(0)")),
        "(ORDER BY id ROWS " + width + " PRECEDING)");
  }

  @Test
  void listsAndSetsHoldEveryType() {
    List<String> nested =
        List.of("struct(text, d38)", "IF(bool, array(i8, NULL), NULL)", "make_interval(0, i8)");
    assertLikeSpark(each("string(collect_list(#) OVER w)", RandomTable.KEYS), SLIDING);
    assertLikeSpark(
        each("string(collect_list(#) OVER w)", nested) + ", collect_list(map(id, code)) OVER w",
        SLIDING);
    List<String> plain =
        RandomTable.KEYS.stream().filter(key -> !key.matches("odd.*|f.*")).toList();
    assertLikeSpark(each("string(sort_array(collect_set(#) OVER w))", plain), SLIDING);
    assertLikeSpark(each("sort_array(collect_set(#) OVER w)", nested.subList(0, 2)), SLIDING);
  }

  /** The second window reads the first one's arrays as bytes, so their padding counts. */
  @Test
  void aLaterWindowReadsTheLists() {
    String query =
        """
        SELECT id, lag(a) OVER w, size(collect_set(a) OVER w), size(collect_set(b) OVER w) FROM (
          SELECT id, bool, collect_list(text) OVER v a, collect_list(i16) OVER v b FROM d
          WINDOW v AS (PARTITION BY bool ORDER BY id ROWS 1 PRECEDING))
        WINDOW w AS (PARTITION BY bool ORDER BY id)
        """;
    assertThatQuery(query).runsAsPrefixScan().matches(query);
  }

  /** The lists take 500 MB in all, and the two columns fill their batches at different rows. */
  @Test
  void largeListsComeInParts() {
    set(Setting.TASK_BYTES, "4m");
    view("big", "SELECT id, repeat(id, 250) s FROM range(1000, 2000, 1, 2)");
    String query =
        """
        SELECT id, size(a), a[0], element_at(a, -1), size(b), b[0] FROM (
          SELECT id, collect_list(s) OVER (ORDER BY id) a,
                 collect_list(s) OVER (ORDER BY id ROWS BETWEEN CURRENT ROW AND 300 FOLLOWING) b FROM big)
        """;
    assertThatQuery(query).runsAsPrefixScan().matches(query);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "odd",
        "odd32",
        "d38",
        "text",
        "bin",
        "NULL",
        "struct(odd, text)",
        "array(odd32, odd32 * i16)",
        "array(struct(odd))",
        "make_interval(0, i8)",
        "text || IF(id % 2 = 0, 'a', 'A') COLLATE UTF8_LCASE",
        "array(IF(id % 2 = 0, lower(text), text) COLLATE UTF8_LCASE)"
      })
  void aDistinctCountIsThatOfAGroup(String value) {
    assumeSparkKnows(value);
    assumeFalse(isSpark3() && value.contains("interval"), "It needs Spark 4.");
    view("v", "SELECT day, %s x FROM d".formatted(value));
    String query = "SELECT DISTINCT day, gpu_count_distinct(x) OVER (PARTITION BY day) FROM v";
    String oracle = "SELECT day, count(DISTINCT x) FROM v GROUP BY day";
    set(Setting.REWRITE_BUILTINS, false);
    assertThatQuery(query).runsAsPrefixScan().matches(oracle);
    set(Setting.ENABLED, false);
    assertThatQuery(query).runsRowByRow().matches(oracle);
  }

  @Test
  void ourMedianIsAPercentileOverAnyFrame() {
    set(Setting.REWRITE_BUILTINS, false);
    String query =
        "SELECT id, gpu_median(d7) OVER w, gpu_median(string(i8)) OVER w FROM d WINDOW w AS "
            + SLIDING;
    String oracle = query.replace("gpu_median", "percentile").replace(") OVER", ", 0.5) OVER");
    assertThatQuery(query).runsAsPrefixScan().matches(oracle);
    set(Setting.ENABLED, false);
    assertThatQuery(query).runsRowByRow().matches(oracle);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT id, size(#) FROM d",
        "SELECT id, cardinality(#), array_size(#), rank() OVER (ORDER BY i8, id) FROM d",
        "SELECT id, i8 FROM (SELECT *, # s FROM d) WHERE size(s) > 5",
        "SELECT size(s), count(*) FROM (SELECT # s FROM d) WHERE rand(1) < 2 GROUP BY 1"
      })
  void theSizeOfASetBuildsNoSet(String template) {
    String query = template.replace("#", "collect_set(code) OVER " + SLIDING);
    QueryAssert result = assertThatQuery(query).runsAsPrefixScan().matches(query);
    assertThat(result.operators(PrefixScanExec.class))
        .flatMap(scan -> Scala.list(scan.output()))
        .noneMatch(column -> column.dataType() instanceof ArrayType);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          ORDER BY id ROWS BETWEEN 30 PRECEDING AND 5 FOLLOWING     | true
          ORDER BY id DIV 3 RANGE BETWEEN 9 PRECEDING AND CURRENT ROW | true
          ORDER BY id DIV 3                                         | false
          PARTITION BY bool                                         | false
          """)
  void aBoundedFrameSplitsItsKeyAndAnyOtherSpills(String window, boolean splits) {
    set(Setting.TASK_BYTES, "64k");
    set(Setting.PIECE_BYTES, "40k");
    QueryAssert result =
        assertLikeSpark(
            "percentile(f64, 0.4) OVER w, gpu_count_distinct(code) OVER w, xxhash64(sort_array(collect_set(i8) OVER w)), xxhash64(sort_array(collect_list(struct(text)) OVER w))",
            "(" + window + ")");
    if (splits) {
      result.splitsKeys();
    } else {
      assertThat(result.spills().metric(Metric.PAGED_ROWS)).isPositive();
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          percentile(i8, 0.5, 2)              | with a frequency
          gpu_median(make_ym_interval(0, i8)) | percentiles of INTERVAL YEAR TO MONTH
          percentile_approx(i8, 0.5, 10)      | half its accuracy
          collect_list(NULL)                  | arrays of VOID
          """)
  void whatStaysWithSparkSaysWhy(String call, String reason) {
    String query = "SELECT id, %s OVER %s FROM d".formatted(call, SLIDING);
    assertThatQuery(query).explainsThat(reason).matches(query);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          gpu_median(i8)                          | gpu_median: this is a window function and needs an OVER clause
          gpu_median(day) OVER ()                 | gpu_median: x must be a number, but has type DATE. Cast it
          gpu_count_distinct(map(1, 2)) OVER ()   | x must be of a type whose values can be compared with =, but has type MAP
          gpu_count_distinct(i8, i16) OVER ()     | got 2 arguments. Call it as gpu_count_distinct(x)
          """)
  void aBadCallIsAnAnalysisError(String call, String message) {
    assertThatThrownBy(() -> session.sql("SELECT " + call + " FROM d"))
        .isInstanceOf(AnalysisException.class)
        .hasMessageContaining(message);
  }
}
