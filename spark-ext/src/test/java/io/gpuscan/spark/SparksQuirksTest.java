package io.gpuscan.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import io.gpuscan.spark.internal.config.Setting;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.commons.io.IOUtils;
import org.apache.spark.SparkThrowable;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * The queries of window-cases.tsv and holistic-cases.tsv, against the running Spark: in one batch,
 * with each key split between tasks, and copied under many keys, which moves their rows across
 * warps, tiles, batches and spills.
 */
class SparksQuirksTest extends EngineSuite {
  private static final int COPIES = 421;

  /** Spark rewrites these so that no window is left. */
  private static final Set<String> WITHOUT_WINDOW = Set.of("topk_empty");

  /** Their windows have a function that stays with Spark. */
  private static final Map<String, String> LEFT_TO_SPARK =
      Map.of(
          "count_distinct_by_set_rows", "approx_count_distinct",
          "mode_sliding_ties", "mode",
          "mode_signed_zero", "mode",
          "mode_nan", "mode",
          "mode_collated", "mode");

  private record Case(String name, String settings, String query, String expected) {
    boolean fails() {
      return expected.startsWith("ERROR");
    }

    @Override
    public String toString() {
      return name;
    }
  }

  static Stream<Case> cases() throws IOException {
    return Stream.concat(casesIn("/window-cases.tsv"), casesIn("/holistic-cases.tsv"));
  }

  private static Stream<Case> casesIn(String file) throws IOException {
    return IOUtils.resourceToString(file, StandardCharsets.UTF_8)
        .lines()
        .skip(1)
        .map(line -> line.split("\t"))
        .map(fields -> new Case(fields[0], fields[1], fields[2], fields[3]));
  }

  @ParameterizedTest
  @MethodSource("cases")
  void givesWhatSparkGives(Case sample) {
    assumeFalse(
        isSpark3() && sample.name.equals("lag_ignore_nulls_column_default_past_end"),
        "Spark 3.5 itself throws a NullPointerException, so there is nothing to compare with.");
    assumeFalse(isSpark3() && sample.name.equals("mode_sliding_ties"), "It needs Spark 4.");
    assumeSparkKnows(sample.query);
    set("spark.sql.session.timeZone", "UTC");
    set("spark.sql.shuffle.partitions", 2);
    set("spark.sql.codegen.wholeStage", sample.name.contains("filtered"));
    Stream.of(sample.settings.split(";"))
        .filter(pair -> !pair.isEmpty())
        .forEach(pair -> set(pair.split("=")[0], pair.split("=")[1]));
    set(Setting.REWRITE_BUILTINS, true);
    check(sample, sample.query);
    if (!sample.query.contains("VALUES")) {
      return;
    }
    set(Setting.PIECE_BYTES, 100);
    check(sample, sample.query);

    session.conf().unset(Setting.PIECE_BYTES.key());
    set(Setting.TASK_BYTES, "64k");
    String copied =
        sample
            .query
            .replaceAll(
                "(VALUES .*? d\\([a-z,]+\\))", "$1 CROSS JOIN range(" + COPIES + ") r(copy)")
            .replace("(PARTITION BY ", "(PARTITION BY copy, ")
            .replaceAll("(?<!GROUP )\\(ORDER BY ", "(PARTITION BY copy ORDER BY ")
            .replace("AS ()", "AS (PARTITION BY copy)")
            .replace("OVER ()", "OVER (PARTITION BY copy)")
            .replace("(SELECT i, CAST", "(SELECT copy, i, CAST")
            .replaceAll(" ORDER BY [a-z, ]+$", "");
    check(sample, copied);
  }

  private void check(Case sample, String query) {
    if (sample.fails()) {
      set(Setting.ENABLED, false);
      Throwable stock = catchThrowable(() -> assertThatQuery(query));
      set(Setting.ENABLED, true);
      // Later versions of Spark mend some of these errors, and then their answer counts.
      if (stock != null) {
        Throwable ours = catchThrowable(() -> assertThatQuery(query));
        assertThat(ours).as(query).isInstanceOf(SparkThrowable.class);
        assertThat(conditionOf(ours)).isEqualTo(conditionOf(stock));
        return;
      }
    }
    QueryAssert result = assertThatQuery(query).matches(query);
    if (LEFT_TO_SPARK.containsKey(sample.name)) {
      result.explainsThat(LEFT_TO_SPARK.get(sample.name));
    } else if (sample.name.equals("collect_set_nan_and_zero")
        && !session.version().matches("4\\.[01]\\..*")) {
      result.explainsThat("on this version of Spark");
    } else if (!WITHOUT_WINDOW.contains(sample.name)) {
      result.runsAsPrefixScan();
    }
  }
}
