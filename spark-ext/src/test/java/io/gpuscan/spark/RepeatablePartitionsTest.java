package io.gpuscan.spark;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpuscan.spark.internal.config.Setting;
import io.gpuscan.spark.internal.resources.Metric;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A query puts the same rows in the same partitions in each run, whichever columns are read. */
class RepeatablePartitionsTest extends EngineSuite {
  private static final int ROWS = 3000;

  @Override
  protected boolean scramblesShuffles() {
    return true;
  }

  @BeforeEach
  void loadTables() {
    set(Setting.PIECE_BYTES, "40k");
    set(Setting.REWRITE_BUILTINS, true);
    set("spark.sql.adaptive.advisoryPartitionSizeInBytes", "30k");
    set("spark.sql.adaptive.coalescePartitions.minPartitionSize", "1");
    set("spark.sql.shuffle.partitions", 12);
    view(
        "d",
        "SELECT id, IF(id % 2 = 0, 0, id % 97) k, md5(string(id)) s FROM range(0, "
            + ROWS
            + ", 1, 4)");
    view("shuffled", "SELECT /*+ REPARTITION(5, id) */ * FROM d");
  }

  @ParameterizedTest
  @ValueSource(strings = {"ORDER BY id", "PARTITION BY k ORDER BY id"})
  void aRandomSplitPutsEachRowInOneHalf(String window) {
    Dataset<Row>[] halves =
        session
            .sql("SELECT id, sum(id) OVER (" + window + ") c FROM shuffled")
            .randomSplit(new double[] {1, 1}, 7);

    List<Object> ids = new ArrayList<>(new QueryAssert(halves[0]).runsAsPrefixScan().column(0));
    ids.addAll(new QueryAssert(halves[1]).column(0));

    assertThat(ids).hasSize(ROWS).doesNotHaveDuplicates();
  }

  /** The last column says whether the window is still spread. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      sum(id) OVER (ORDER BY id)                                              | d        | true
      sum(id) OVER (ORDER BY id)                                              | shuffled | true
      lag(s, 3) OVER (ORDER BY id)                                            | d        | true
      max(s) OVER (ORDER BY id ROWS BETWEEN 900 PRECEDING AND 900 FOLLOWING)  | d        | true
      size(collect_set(k) OVER (ORDER BY id))                                 | d        | false
      gpu_lag(id, int(k)) OVER (ORDER BY id)                                  | d        | false
      lag(s) OVER (ORDER BY id)                                               | shuffled | false
      approx_count_distinct(k) OVER (ORDER BY -id ROWS 1 PRECEDING)           | d        | false
      """)
  void idsAreTheSameWhicheverColumnsAreRead(String call, String input, boolean spread) {
    view("w", "SELECT id, s, %s extra FROM %s".formatted(call, input));
    view(
        "e",
        "SELECT *, monotonically_increasing_id() rid FROM (SELECT *, rank() OVER (ORDER BY id) n FROM w)");

    assertSameIds(spread);
  }

  @ParameterizedTest
  @CsvSource({"true, true", "true, false", "false, false"})
  void soAreTheyAboveAWindowWithKeys(boolean adaptive, boolean coalesces) {
    set("spark.sql.adaptive.enabled", adaptive);
    set("spark.sql.adaptive.coalescePartitions.enabled", coalesces);
    view(
        "e",
        "SELECT *, monotonically_increasing_id() rid FROM (SELECT id, s, lag(s) OVER w extra, rank() OVER w n FROM shuffled WINDOW w AS (PARTITION BY k ORDER BY id))");

    assertSameIds(false);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void andWhenTheRowsGoOnToOneTask(boolean adaptive) {
    set("spark.sql.adaptive.enabled", adaptive);
    view(
        "e",
        "SELECT *, monotonically_increasing_id() rid FROM (SELECT id, sum(id) OVER (ORDER BY id) c FROM d)");
    List<Row> all = assertThatQuery("SELECT * FROM e").runsAsPrefixScan().splitsKeys().rows();

    assertThat(assertThatQuery("SELECT /*+ COALESCE(2) */ * FROM e").rows()).isEqualTo(all);
    assertThat(
            assertThatQuery("SELECT id + 0, c, rid FROM (SELECT * FROM e LIMIT 2000) WHERE c >= 0")
                .rows())
        .isEqualTo(all.subList(0, 2000));
  }

  /** These factors gain too much to be regrouped, so no task can be given a carry. */
  @Test
  void andWhenTheValuesNeedTheWholeKey() {
    view(
        "e",
        """
        SELECT *, monotonically_increasing_id() rid FROM (
          SELECT id, s, dense_rank() OVER w n,
            array(gpu_linear_recurrence(IF(id % 100 < 50, 2D, 0.5D), 1D) OVER w, row_number() OVER w, lag(id) OVER w, cume_dist() OVER w, dense_rank() OVER w) extra
          FROM d WINDOW w AS (ORDER BY id))
        """);

    assertSameIds(true);
    assertThat(assertThatQuery("SELECT * FROM e").metric(Metric.HALO_ROWS)).isGreaterThan(ROWS);
  }

  /** Without {@code rewriteBuiltins}, Spark's function alone would run in Spark's one partition. */
  @Test
  void andWhenOnlySparksFunctionIsRead() {
    set(Setting.REWRITE_BUILTINS, false);
    view(
        "e",
        "SELECT *, monotonically_increasing_id() rid FROM (SELECT id, s, gpu_cumsum(id) OVER w extra, rank() OVER w n FROM d WINDOW w AS (ORDER BY id))");

    assertSameIds(false);
  }

  @Test
  void aViewJoinsItselfOnItsIds() {
    session.conf().unset(Setting.PIECE_BYTES.key());
    view(
        "e",
        "SELECT *, monotonically_increasing_id() rid FROM (SELECT id, md5(string(id)) s, sum(id) OVER (ORDER BY id) c FROM range(0, 600000, 1, 4))");

    QueryAssert joined =
        assertThatQuery(
            "SELECT count_if(a.id = b.id), count(a.s), count(a.c + b.c) FROM e a JOIN e b ON a.rid = b.rid");

    assertThat(joined.runsAsPrefixScan().splitsKeys().rows())
        .containsExactly(RowFactory.create(600000L, 600000L, 600000L));
  }

  /** Nothing here looks at the partitions, so keys are split as usual. */
  @ParameterizedTest
  @ValueSource(strings = {"ORDER BY id", "PARTITION BY k ORDER BY id", "PARTITION BY k"})
  void theCutsDoNotFollowTheOrderOfArrival(String window) {
    String query = "SELECT id, sum(id) OVER (" + window + ") FROM shuffled";
    assertThatQuery(query).runsAsPrefixScan().splitsKeys().matches(query);

    assertThat(idsByPartition(query)).isEqualTo(idsByPartition(query));
  }

  private List<Set<Long>> idsByPartition(String query) {
    return session
        .sql(query)
        .queryExecution()
        .toRdd()
        .toJavaRDD()
        .map(row -> row.getLong(0))
        .glom()
        .collect()
        .stream()
        .map(Set::copyOf)
        .toList();
  }

  /** The view e has ids, and the results of two functions. */
  private void assertSameIds(boolean spread) {
    QueryAssert all = assertThatQuery("SELECT id, n, s, extra, rid FROM e").usesPrefixScan();
    QueryAssert few = assertThatQuery("SELECT id, n, rid FROM e");

    String values = "SELECT id, n, extra, rid >= 0 FROM e";
    assertThatQuery(values).matches(values);
    assertThat(few.column(0)).isEqualTo(all.column(0));
    assertThat(few.column(2)).isEqualTo(all.column(4));
    assertThat(all.metric(Metric.PIECES) > 0).as("spread").isEqualTo(spread);
  }
}
