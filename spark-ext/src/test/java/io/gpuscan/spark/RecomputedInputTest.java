package io.gpuscan.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.gpuscan.spark.internal.config.Setting;
import io.gpuscan.spark.internal.config.TaskConf;
import io.gpuscan.spark.internal.exchange.RowShuffle;
import io.gpuscan.spark.internal.payload.Payload;
import io.gpuscan.spark.internal.resources.Metric;
import java.util.List;
import org.apache.spark.MapOutputTrackerMaster;
import org.apache.spark.SparkEnv;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.InternalRow;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import scala.Tuple2;

/**
 * Shuffle files are lost, and the input that Spark computes again meets its rows in another order.
 */
class RecomputedInputTest extends EngineSuite {
  private static final int DAYS = 1500;

  @Override
  protected boolean scramblesShuffles() {
    return true;
  }

  @BeforeEach
  void loadTable() {
    set(Setting.PIECE_BYTES, "20k");
    set(Setting.REWRITE_BUILTINS, true);
    set("spark.sql.adaptive.coalescePartitions.enabled", false);
    view(
        "d",
        "SELECT id, id %% %d day, 1 / (id + 3) x FROM range(0, %d, 1, 6)"
            .formatted(DAYS, 6 * DAYS));
  }

  /** Each input has the columns day and x. It is split only if those come back the same. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      SELECT day, sum(x) x FROM d GROUP BY day                                        | true
      SELECT day, avg(x) - stddev(x) / 2 x FROM d GROUP BY day                        | true
      SELECT day, max(x) x, first(id) other FROM d GROUP BY day                       | true
      SELECT day, sum(x) x FROM d GROUP BY day UNION ALL SELECT -1, 1D                | true
      SELECT day, first(x) x FROM d GROUP BY day                                      | false
      SELECT day, collect_list(x)[0] x FROM d GROUP BY day                            | false
      SELECT sum(x) day, max(x) x FROM d GROUP BY d.day                               | false
      SELECT day, max(x) x FROM d GROUP BY day HAVING first(id) > 3000                | false
      SELECT /*+ REPARTITION(3, id) */ * FROM (SELECT id, id day, x FROM d LIMIT 2000) | false
      SELECT day, x FROM (SELECT *, row_number() OVER (PARTITION BY day ORDER BY 1) n FROM (SELECT /*+ REPARTITION(3, id) */ * FROM d)) WHERE n % 6 = 1 | false
      """)
  void aTotalRecoversFromTheLossOfItsInput(String input, boolean split) {
    assertRecovers(session.sql(input), split);
  }

  @Test
  void soDoesOneOverDroppedDuplicates() {
    assertRecovers(session.table("d").dropDuplicates("day"), false);
  }

  @ParameterizedTest
  @CsvSource({"sum, true", "first, false"})
  void soDoesOneOverALostCache(String function, boolean split) {
    Dataset<Row> cached =
        session.sql("SELECT day, %s(x) x FROM d GROUP BY day".formatted(function)).cache();
    try {
      assertRecovers(cached, split);
    } finally {
      cached.unpersist(true);
    }
  }

  @Test
  void valuesThatRoundDifferentlyStillBreakTies() {
    String query =
        "SELECT day DIV 10 t, sum(x) x, lag(sum(x)) OVER (ORDER BY day DIV 10) FROM d GROUP BY day";
    Dataset<Row> lags = session.sql(query);
    new QueryAssert(lags).runsAsPrefixScan().splitsKeys();

    loseEverything();

    List<Row> rows = lags.collectAsList();
    assertThat(rows).hasSize(DAYS);
    for (int i = 1; i < DAYS; i++) {
      assertThat(rows.get(i).getDouble(2)).isCloseTo(rows.get(i - 1).getDouble(1), within(1e-12));
    }
  }

  /** Each task reads some of its neighbour's ties, and the two must put those in the same order. */
  @Test
  void aSlidingFrameOverTiesAgreesWithItsNeighbours() {
    view("shuffled", "SELECT /*+ REPARTITION(3, id) */ id, id DIV 40 t FROM d");
    Dataset<Row> pairs =
        session.sql("SELECT id, sum(id) OVER (ORDER BY t ROWS 1 PRECEDING) FROM shuffled");
    List<Row> first = new QueryAssert(pairs).runsAsPrefixScan().splitsKeys().rows();

    loseEverything();

    assertThat(pairs.collectAsList()).isEqualTo(first);
  }

  /** The driver asks for the sizes of a hot bucket's blocks between two stages. */
  @Test
  void theSizesOfLostMapOutputsAreGuessed() {
    JavaRDD<Tuple2<Object, InternalRow>> records =
        jsc()
            .parallelize(List.of(1, 2, 3), 3)
            .map(unused -> new Tuple2<>(0, Payload.of(new byte[64]).asRow()));
    RowShuffle shuffle =
        new RowShuffle(
            records.rdd(), 1, true, TaskConf.of(session.sessionState().conf(), sc()), null);
    shuffle.write();
    assertThat(shuffle.bytesByMap(0)).hasSize(3).doesNotContain(0L);

    loseEverything();

    assertThat(shuffle.bytesByMap(0)).hasSize(3).doesNotContain(0L);
  }

  private void assertRecovers(Dataset<Row> input, boolean split) {
    Dataset<Row> totals =
        input.selectExpr("x", "sum(x) OVER (ORDER BY day ROWS UNBOUNDED PRECEDING)", "*");
    QueryAssert first = new QueryAssert(totals).runsAsPrefixScan();
    assertThat(first.metric(Metric.PIECES) > 0).as("split").isEqualTo(split);

    loseEverything();

    double total = 0;
    List<Row> rows = totals.collectAsList();
    for (Row row : rows) {
      total += row.getDouble(0);
      assertThat(row.getDouble(1)).isCloseTo(total, within(1e-9));
    }
    assertThat(rows).isNotEmpty();
  }

  private void loseEverything() {
    Faults.loseShuffles((MapOutputTrackerMaster) SparkEnv.get().mapOutputTracker());
    jsc()
        .getPersistentRDDs()
        .keySet()
        .forEach(id -> SparkEnv.get().blockManager().master().removeRdd(id, true));
  }
}
