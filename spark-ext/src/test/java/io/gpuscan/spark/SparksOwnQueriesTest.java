package io.gpuscan.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.gpuscan.spark.internal.config.Setting;
import io.gpuscan.spark.internal.plan.NotAcceleratedExec;
import io.gpuscan.spark.internal.plan.Plans;
import io.gpuscan.spark.internal.plan.PrefixScanExec;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.commons.io.IOUtils;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.window.WindowExec;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The window queries in the tests jar of spark-sql give the same with the rewrite on and off. */
class SparksOwnQueriesTest extends EngineSuite {
  private static final List<String> FILES =
      List.of(
          "window",
          "window-with-aggregates",
          "postgreSQL/window_part1",
          "postgreSQL/window_part2",
          "postgreSQL/window_part3",
          "postgreSQL/window_part4");

  /** The functions in those files that are no part of the contract. */
  private static final String OUTSIDE_CONTRACT = "(any_value|listagg|string_agg|mode): .*";

  private int windowQueries;
  private int rewritten;
  private final Map<String, Integer> reasons = new TreeMap<>();

  @Test
  void windowTests() throws IOException {
    set("spark.sql.shuffle.partitions", 2);
    set("spark.sql.codegen.wholeStage", false);
    // The columns of PostgreSQL's sample table that these files use.
    view(
        "tenk1",
        """
        SELECT int(u) unique1, int(id) unique2, int(u % 2) two, int(u % 4) four, int(u % 10) ten, int(u % 20) twenty,
          int(u % 100) hundred, int(u % 1000) thousand FROM (SELECT id, id * 7919 % 1000 u FROM range(0, 1000, 1, 1))
        """);
    for (String file : FILES) {
      if (isSpark3() && file.equals("window-with-aggregates")) {
        continue; // It came with Spark 4.
      }
      // These files end each statement with a semicolon at the end of a line.
      for (String statement :
          resource("sql-tests/inputs/" + file + ".sql")
              .replaceAll("(?m)^\\s*--.*$", "")
              .split(";[ \\t]*(--.*)?\\n")) {
        run(statement.strip());
      }
    }
    System.out.printf(
        "Of %d window queries that succeed and keep to the contract, %d took our plan. Left to Spark: %s%n",
        windowQueries, rewritten, reasons);
    assertThat(windowQueries).isGreaterThan(140);
    assertThat(rewritten).isGreaterThanOrEqualTo(windowQueries * 97 / 100);
  }

  private void run(String statement) {
    boolean isQuery = statement.matches("(?is)(select|with).*");
    if (!isQuery) {
      // Spark's files hold statements that are meant to fail.
      catchThrowable(() -> session.sql(statement).collect());
      return;
    }
    set(Setting.REWRITE_BUILTINS, false);
    if (catchThrowable(() -> session.sql(statement).queryExecution().sparkPlan()) != null
        || !statement.matches("(?is).*\\bover\\b.*")) {
      return;
    }
    set(Setting.REWRITE_BUILTINS, true);
    List<QueryAssert> ran = new ArrayList<>();
    Throwable failure = catchThrowable(() -> ran.add(assertThatQuery(statement)));
    if (failure == null) {
      ran.get(0).matches(statement);
      count(Plans.operators(session.sql(statement).queryExecution().sparkPlan()).toList());
    } else {
      set(Setting.REWRITE_BUILTINS, false);
      assertThatThrownBy(() -> assertThatQuery(statement), "%s failed with %s", statement, failure)
          .hasMessageContaining(conditionOf(failure));
    }
  }

  private void count(List<SparkPlan> operators) {
    List<String> given =
        operators.stream()
            .filter(NotAcceleratedExec.class::isInstance)
            .flatMap(marker -> Stream.of(((NotAcceleratedExec) marker).reason().split("; ")))
            .toList();
    given.forEach(reason -> reasons.merge(reason, 1, Integer::sum));
    boolean stock = operators.stream().anyMatch(WindowExec.class::isInstance);
    assertThat(given.isEmpty()).as("Spark's operator has a reason").isEqualTo(!stock);
    boolean hasWindow = stock || operators.stream().anyMatch(PrefixScanExec.class::isInstance);
    if (hasWindow && given.stream().noneMatch(reason -> reason.matches(OUTSIDE_CONTRACT))) {
      windowQueries++;
      rewritten += stock ? 0 : 1;
    }
  }

  /** Without their LIMIT, which could cut between rows that tie. */
  @ParameterizedTest
  @ValueSource(ints = {12, 20, 36, 44, 47, 49, 53, 57, 63, 67, 70, 86, 89, 98})
  void tpcdsWindowQuery(int number) throws IOException {
    TpcdsTables.create(session);
    set("spark.sql.shuffle.partitions", 2);
    set("spark.sql.codegen.wholeStage", false);
    set(Setting.REWRITE_BUILTINS, true);
    String query = resource("tpcds/q" + number + ".sql").replaceAll("(?i)LIMIT 100", "");
    assertThat(assertThatQuery(query).runsAsPrefixScan().matches(query).rows()).isNotEmpty();
  }

  @Test
  void tpcdsQuery51() throws IOException {
    view(
        "date_dim",
        "SELECT int(id) d_date_sk, date_add(DATE '1999-12-01', int(id)) d_date, int(1199 + id DIV 31) d_month_seq FROM range(450)");
    for (String channel : List.of("web", "store")) {
      view(
          channel + "_sales",
          """
          SELECT int(pmod(xxhash64(id, 1, '#'), 450)) #s_sold_date_sk, nullif(int(pmod(xxhash64(id, 2, '#'), 60)), 7) #s_item_sk,
            nullif(CAST(pmod(xxhash64(id, 3, '#'), 300) * 0.37 AS DECIMAL(7, 2)), 0) #s_sales_price FROM range(0, 20000, 1, 3)
          """
              .replace('#', channel.charAt(0)));
    }
    set(Setting.REWRITE_BUILTINS, true);
    String query = resource("tpcds/q51.sql");

    QueryAssert result =
        assertThatQuery(query)
            .runsAsPrefixScan()
            .matchesInOrder(query)
            .matchesWithNoMoreShuffles(query);

    assertThat(result.rows()).hasSize(100);
    assertThat(result.operators(PrefixScanExec.class)).hasSize(3);
    String whole = query.replace("LIMIT 100", "");
    assertThatQuery(whole).runsAsPrefixScan().matchesInOrder(whole);
  }

  private static String resource(String name) throws IOException {
    return IOUtils.resourceToString("/" + name, StandardCharsets.UTF_8);
  }
}
