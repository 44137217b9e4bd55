package io.gpuscan.spark;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpuscan.spark.internal.config.Setting;
import io.gpuscan.spark.internal.resources.Metric;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.spark.MapOutputTrackerMaster;
import org.apache.spark.SparkEnv;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.execution.SparkPlan;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvFileSource;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The rows that an as-of join gives. */
class AsOfJoinTest extends AsOfSuite {
  /**
   * Many left rows of the first key lie around each case's own, so boundaries fall between them.
   */
  @ParameterizedTest(name = "{0}")
  @CsvFileSource(resources = "/as-of-cases.tsv", delimiter = '\t', numLinesToSkip = 1)
  void aCaseHoldsAcrossBoundaries(
      String name, String left, String right, String condition, String rows) {
    view(
        "l",
        "SELECT * FROM VALUES "
            + left
            + " d(i, k, t) UNION ALL SELECT 0, 'a', int(id % 18) FROM range(0, 6000, 1, 3)");
    view("r", "SELECT * FROM VALUES " + right + " d(k, t, v)");
    String query = "SELECT l.i, r.t, r.v FROM l LEFT JOIN r ON " + condition;

    assertThat(ownRows(assertBroadcast(query))).isEqualTo(rows);
    set(Setting.PIECE_BYTES, "8k");
    assertThat(ownRows(assertThatQuery(query).runsAsPrefixScan().splitsKeys())).isEqualTo(rows);
    set(Setting.PIECE_BYTES, "1g");
    set(Setting.TASK_BYTES, "64k");
    assertThat(ownRows(assertThatQuery(query).runsAsPrefixScan().spills())).isEqualTo(rows);
  }

  private static String ownRows(QueryAssert result) {
    return result.rows().stream()
        .filter(row -> row.getInt(0) > 0)
        .map(Row::toString)
        .sorted()
        .collect(Collectors.joining(" "));
  }

  /** Half the rows have one key, and there are equal times and NULLs in every column. */
  private void randomTables(long seed) {
    String table =
        """
        SELECT id, CASE WHEN rand(%1$d) < 0.05 THEN NULL WHEN rand(%1$d + 1) < 0.5 THEN 'hot' ELSE string(id %% 7) END k,
          if(rand(%1$d + 2) < 0.05, NULL, bigint(rand(%1$d + 3) * 600)) t,
          if(rand(%1$d + 4) < 0.3, NULL, repeat('x', int(id %% 5))) s, if(id %% 3 = 0, NULL, id / 4) x
        FROM range(0, %2$d, 1, 3)""";
    view("l", table.formatted(100 * seed, 2500));
    view("r", table.formatted(100 * seed + 50, 900));
  }

  private QueryAssert assertLike(AsOfReference join, List<Row> left, List<Row> right) {
    QueryAssert result = assertThatQuery(join.sql());
    RowMatcher.assertSame(result.rows(), join.join(left, right), join.sql());
    return result;
  }

  @ParameterizedTest
  @CsvSource({
    "backward, true",
    "backward, false",
    "forward, true",
    "forward, false",
    "nearest, true",
    "nearest, false"
  })
  void randomTablesJoinAsEveryPairSays(String direction, boolean exact) {
    randomTables(direction.length() + (exact ? 10 : 0));
    List<Row> left = session.table("l").collectAsList();
    List<Row> right = session.table("r").collectAsList();

    assertThat(
            assertLike(new AsOfReference(direction, exact, null, true, exact), left, right)
                .runsAsPrefixScan()
                .shuffles())
        .isOne();
    AsOfReference bounded = new AsOfReference(direction, exact, 3L, exact, false);
    RowMatcher.assertSame(
        assertBroadcast(bounded.sql()).rows(), bounded.join(left, right), bounded.sql());
    useTinyBudgets();
    assertThat(assertBroadcast(bounded.sql()).rows()).isEqualTo(bounded.join(left, right));
    assertLike(new AsOfReference(direction, exact, 4L, true, !exact), left, right)
        .runsAsPrefixScan()
        .spills();
    set(Setting.PIECE_BYTES, "30k");
    assertLike(new AsOfReference(direction, exact, null, false, false), left, right)
        .runsAsPrefixScan()
        .splitsKeys();
    set(Setting.ENABLED, false);
    assertLike(new AsOfReference(direction, exact, 9L, true, false), left, right).runsRowByRow();
  }

  @ParameterizedTest
  @ValueSource(strings = {"backward", "forward"})
  void tiesKeepTheirOrderInASplitKeyBesideAShuffledLeftSide(String direction) {
    view("l", "SELECT /*+ REPARTITION(3, id) */ id, 'a' k, id % 50 t FROM range(3000)");
    view(
        "r", "SELECT hash(id) id, 'a' k, id % 40L t FROM (SELECT explode(sequence(1L, 2000L)) id)");
    set(Setting.PIECE_BYTES, "10k");

    assertLike(
            new AsOfReference(direction, true, null, true, false),
            session.table("l").collectAsList(),
            session.table("r").collectAsList())
        .runsAsPrefixScan()
        .splitsKeys();
  }

  @Test
  void aBroadcastSearchesFewerRowsAtOnceWhenTheEngineIsFull() {
    view("l", "SELECT id, string(id % 5) k, id % 700 t FROM range(0, 9000, 1, 1)");
    view("r", "SELECT id, string(id % 4) k, id * 7 t FROM range(90)");
    AsOfReference join = new AsOfReference("nearest", true, null, true, false);
    List<Row> expected =
        join.join(session.table("l").collectAsList(), session.table("r").collectAsList());
    set(Setting.ENGINE_LIMIT_BYTES, "200k");
    QueryAssert result = assertBroadcast(join.sql());
    assertThat(result.metric(Metric.RETRIES)).isPositive();
    assertThat(result.rows()).isEqualTo(expected);
  }

  /** The right side fills several payloads, and the condition on it may leave none. */
  @ParameterizedTest
  @CsvSource({"0, 3000", "3000, 0"})
  void aBroadcastHoldsAnyNumberOfRowsWithLongValues(int least, long matches) {
    view("l", "SELECT id t FROM range(3000)");
    view("r", "SELECT 2999 - id t, repeat(string(2999 - id), 600) v FROM range(3000)");
    String query =
        "SELECT /*+ BROADCAST(r) */ v = repeat(string(l.t), 600) FROM l LEFT JOIN r ON gpu_asof(l.t, r.t) AND r.t >= "
            + least;
    set("spark.sql.adaptive.enabled", least > 0);
    List<Object> same = assertBroadcast(query).column(0);
    assertThat(same).hasSize(3000).doesNotContain(false);
    assertThat(same.stream().filter(Objects::nonNull).count()).isEqualTo(matches);
  }

  @Test
  void aRetryGivesTheSameRows() {
    randomTables(1);
    set(Setting.PIECE_BYTES, "30k");
    Dataset<Row> join = session.sql(new AsOfReference("nearest", true, null, true, false).sql());
    List<Row> first = new QueryAssert(join).runsAsPrefixScan().splitsKeys().rows();

    Faults.loseShuffles((MapOutputTrackerMaster) SparkEnv.get().mapOutputTracker());

    assertThat(join.collectAsList()).isEqualTo(first);
  }

  /** The right times are the first and the last value, and the left time is between them. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
      -128Y | 1Y | 127Y | 126 | last
      1 | 5L | 9 | 4 | first
      -9223372036854775808L | 9223372036854775805L | 9223372036854775807L | 9223372036854775807L | last
      -9223372036854775808L | -9223372036854775807L | 9223372036854775807L | 1 | first
      0.5F | 1.5D | 2.25F | 0.75 | last
      0D | double('inf') | double('inf') | 0 | last
      -1D | -0.0D | 0D | 0 | last
      -2.5F | -2F | -1F | 9 | first
      0D | 1D | double('nan') | 5 | first
      1.25 | 2 | 2.76 | 0.75 | first
      1.25 | 2 | 2.76 | 0.749 | none
      -99999999999999999999999999999999999999 | 99999999999999999999999999999999999997 | 99999999999999999999999999999999999999 | 2 | last
      DATE'2024-02-27' | DATE'2024-03-01' | DATE'2024-03-03' | INTERVAL 2 DAYS | last
      DATE'2024-02-27' | DATE'2024-03-01' | DATE'2024-03-03' | INTERVAL 47 HOURS | none
      TIMESTAMP'2024-11-03 08:50:00Z' | TIMESTAMP'2024-11-03 09:05:00Z' | TIMESTAMP'2024-11-03 09:30:00Z' | INTERVAL 15 MINUTES | first
      TIMESTAMP_NTZ'2024-01-01' | TIMESTAMP_NTZ'2024-01-03' | TIMESTAMP_NTZ'2024-01-04' | INTERVAL 1 DAY | last
      """)
  void distancesAreExactForEveryKindOfTime(
      String first, String time, String last, String tolerance, String nearest) {
    useAnsi();
    set("spark.sql.session.timeZone", "America/Los_Angeles");
    String query =
        "SELECT nvl(v, 'none') FROM VALUES (%s) l(t) LEFT JOIN VALUES (%s, 'first'), (%s, 'last') r(t, v) ON gpu_asof(l.t, r.t, 'nearest', %s)"
            .formatted(time, first, last, tolerance);

    assertThat(assertThatQuery(query).runsAsPrefixScan().column(0)).containsExactly(nearest);
    allowBroadcasts();
    assertThat(assertThatQuery(query).column(0)).containsExactly(nearest);
    set("spark.sql.codegen.wholeStage", false);
    set("spark.sql.codegen.factoryMode", "NO_CODEGEN");
    assertThat(assertThatQuery(query).column(0)).containsExactly(nearest);
  }

  @Test
  void overAHundredRightColumnsOfAnyTypeComeFromOneRow() {
    List<String> kinds =
        List.of(
            "id",
            "string(id)",
            "array(id, NULL)",
            "map(id, 'v')",
            "named_struct('a', id)",
            "decimal(id) * 1e15BD");
    String columns =
        IntStream.range(0, 120)
            .mapToObj(
                c ->
                    "if((id + %d) %% 7 = 0, NULL, %s) c%d"
                        .formatted(c, kinds.get(c % kinds.size()), c))
            .collect(Collectors.joining(", "));
    view("l", "SELECT id, id % 2 k, 2 * id t FROM range(40)");
    view("r", "SELECT id, id % 2 k, 3 * id t, " + columns + " FROM range(20)");

    AsOfReference join = new AsOfReference("backward", true, null, true, false);
    List<Row> expected =
        join.join(session.table("l").collectAsList(), session.table("r").collectAsList());

    assertThat(assertThatQuery(join.sql()).runsAsPrefixScan().rows())
        .containsExactlyInAnyOrderElementsOf(expected);
    assertThat(assertBroadcast(join.sql()).rows()).containsExactlyElementsOf(expected);
  }

  /** Each pair of keys is equal as a join compares them. The left one must come back unchanged. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
      -0.0D | 0.0D | PrefixScan
      double('nan') | double('nan') | PrefixScan
      1 | 1L | PrefixScan
      named_struct('a', 1, 'b', 'x') | named_struct('a', if(rand() < 2, 1, NULL), 'b', 'x') | PrefixScan
      'Ab' COLLATE UTF8_LCASE | 'aB' COLLATE UTF8_LCASE | PrefixScan
      array(1, 2) | array(1, 2) | Window
      """)
  void keysAreEqualAsInAJoin(String left, String right, String operator) {
    assumeSparkKnows(left);
    view("l", "SELECT " + left + " k, id j, id t FROM range(2)");
    view("r", "SELECT " + right + " k, id j, 5 - id t FROM range(1)");

    String query =
        "SELECT l.k, r.t FROM l JOIN r ON l.k = r.k AND l.j = r.j AND gpu_asof(l.t, r.t, 'forward')";
    QueryAssert result = assertThatQuery(query);

    assertThat(result.rows().toString())
        .isEqualTo(session.sql("SELECT " + left + ", 5").collectAsList().toString());
    assertThat(result.operators(SparkPlan.class)).map(SparkPlan::nodeName).contains(operator);
    if (operator.equals("PrefixScan")) {
      assertThat(assertBroadcast(query).rows()).isEqualTo(result.rows());
    }
  }
}
