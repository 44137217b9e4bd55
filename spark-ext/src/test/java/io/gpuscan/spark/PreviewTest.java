package io.gpuscan.spark;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpuscan.spark.internal.config.Setting;
import io.gpuscan.spark.internal.resources.Metric;
import java.nio.file.Path;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.spark.SparkContext;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerTaskEnd;
import org.apache.spark.sql.RowFactory;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A window with no partition keys over files, which is cut into pieces before its one shuffle. */
class PreviewTest extends EngineSuite {
  private static final int FILES = 12;
  private static final int FILE_ROWS = 10_000;
  private static final int ROWS = FILES * FILE_ROWS;
  private static final String TOTALS = "SELECT id, gpu_cumsum(x) OVER (ORDER BY %s, id) FROM %s";

  @TempDir static Path folder;

  @BeforeEach
  void createTable() {
    set(Setting.PIECE_BYTES, "600k");
    set("spark.sql.shuffle.partitions", 32);
    set("spark.sql.files.minPartitionNum", 100);
    set("spark.sql.autoBroadcastJoinThreshold", -1);
    session
        .sql(
            """
            SELECT id, id %% 11 x, hash(id) mixed, id %% %2$d in_each_file, -id backward,
              id + hash(id) %% 200 nearly, id DIV %2$d * 1e10 + hash(id) by_file,
              lpad(id, 8, '0') text
            FROM range(0, %1$d, 1, %3$d)
            """
                .formatted(ROWS, FILE_ROWS, FILES))
        .write()
        .mode("ignore")
        .parquet(folder.resolve("d").toString());
    session.read().parquet(folder.resolve("d").toString()).createOrReplaceTempView("d");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"in_each_file", "nearly", "by_file", "text DESC", "timestamp_seconds(backward)"})
  void keysThatFollowTheOrderOfTheFilesNeedOneShuffle(String order) {
    String query = TOTALS.formatted(order, "d");

    assertShuffledOnce(query).matchesInOrder(Sql.builtin(query));
  }

  /** Only keys that drift are read twice, and not behind a filter that drops most rows. */
  @ParameterizedTest
  @CsvSource({"mixed, true, false", "mixed, x != 7, false", "id, x != 7, true", "id, x = 7, false"})
  void allTheKeysAreSampledOnlyWhereThatPays(String order, String filter, boolean readsTwice)
      throws TimeoutException {
    set(Setting.PIECE_BYTES, "60k");
    String query = TOTALS.formatted(order, "d WHERE " + filter);

    assertThat(rowsReadBy(query) >= 2L * ROWS).isEqualTo(readsTwice);

    assertThatQuery(query).runsAsPrefixScan().splitsKeys().matchesInOrder(Sql.builtin(query));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT id, x, mixed t FROM d UNION ALL SELECT -id - 1, x, hash(text) FROM d",
        "SELECT id, x, id t FROM d UNION ALL SELECT -id - 1, NULL, nearly FROM d WHERE x > 1",
        "SELECT id, x, id t FROM d UNION ALL SELECT backward - 1, x, nullif(backward, -5) FROM d"
      })
  void aUnionNeedsOneShuffle(String union) {
    String query = TOTALS.formatted("t", "(" + union + ")");

    assertShuffledOnce(query).matchesInOrder(Sql.builtin(query));
  }

  @Test
  void anAsOfJoinWithNoKeyNeedsOneShuffle() {
    String join = "SELECT l.id, r.x FROM d l LEFT JOIN (SELECT * FROM d WHERE id % 2 = 0) r ON ";

    assertShuffledOnce(join + "gpu_asof(l.id, r.id)").matches(join + "l.id DIV 2 * 2 = r.id");
  }

  @Test
  void aLargeSourceGetsMorePiecesThanThereAreShufflePartitions() {
    session.conf().unset(Setting.PIECE_BYTES.key());
    set(Setting.TASK_BYTES, "16m");
    set("spark.sql.shuffle.partitions", 4);

    QueryAssert result =
        assertThatQuery(
            "SELECT sum(c) FROM (SELECT gpu_cumsum(1) OVER (ORDER BY hash(id), id) c FROM range(0, 2200000, 1, 2))");

    assertThat(result.splitsKeys().rows())
        .containsExactly(RowFactory.create(2_200_000L * 2_200_001 / 2));
    assertThat(result.metric(Metric.PAGED_ROWS)).isZero();
    assertThat(result.metric(Metric.REPACKED_ROWS)).isZero();
  }

  /** Ranges are not read twice, so their first rows mislead, and the window must recover. */
  @Test
  void aMisledPreviewIsMendedByASecondShuffle() {
    String query =
        TOTALS.formatted("id % 60000", "(SELECT id, id % 11 x FROM range(0, " + ROWS + ", 1, 2))");

    QueryAssert result = assertThatQuery(query).runsAsPrefixScan().splitsKeys();

    assertThat(result.matchesInOrder(Sql.builtin(query)).metric(Metric.REPACKED_ROWS))
        .isGreaterThan(ROWS / 4);
  }

  private QueryAssert assertShuffledOnce(String query) {
    set("spark.sql.shuffle.partitions", 96);
    QueryAssert result = assertThatQuery(query).runsAsPrefixScan().splitsKeys();
    assertThat(result.metric(Metric.REPACKED_ROWS)).isZero();
    return result;
  }

  private long rowsReadBy(String query) throws TimeoutException {
    AtomicLong rows = new AtomicLong();
    SparkListener listener =
        new SparkListener() {
          @Override
          public void onTaskEnd(SparkListenerTaskEnd end) {
            rows.addAndGet(end.taskMetrics().inputMetrics().recordsRead());
          }
        };
    SparkContext context = session.sparkContext();
    context.listenerBus().waitUntilEmpty();
    context.addSparkListener(listener);
    try {
      session.sql(query).collectAsList();
      context.listenerBus().waitUntilEmpty();
    } finally {
      context.removeSparkListener(listener);
    }
    return rows.get();
  }
}
