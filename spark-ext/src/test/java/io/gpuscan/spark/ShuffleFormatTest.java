package io.gpuscan.spark;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpuscan.arrow.TestEngine;
import io.gpuscan.spark.internal.config.Setting;
import io.gpuscan.spark.internal.resources.Metric;
import java.io.File;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** How packed rows travel from map tasks to an engine. */
class ShuffleFormatTest extends ShuffleFilesSuite {
  @AfterEach
  void restoreCompression() {
    sc().conf().remove("spark.shuffle.compress");
  }

  @ParameterizedTest
  @CsvSource({
    "id % 100, id, , false",
    "string(id % 100), id, , false",
    "id % 100, string(id), , true",
    "id % 100, string(id), false, false",
    "id % 100, id, true, true"
  })
  void onlyCarriedTextOrTheApplicationsSettingCompresses(
      String key, String carried, String setting, boolean compressed) {
    if (setting != null) {
      sc().conf().set("spark.shuffle.compress", setting);
    }
    view(
        "d",
        "SELECT id, " + key + " k, " + carried + " c, double(id % 2) x FROM range(0, 60000, 1, 2)");
    String query = TOTAL.replace("SELECT id", "SELECT c");

    QueryAssert result = assertThatQuery(query).runsAsPrefixScan();

    long written = shuffleFiles().stream().mapToLong(File::length).sum();
    assertThat(written).isPositive();
    assertThat(written < result.metric(Metric.SHUFFLE_BYTES)).isEqualTo(compressed);
    result.matches(Sql.builtin(query));
  }

  /**
   * Each task's text is several times the size of a trial. Hashes shrink a little, so a file is
   * nearly as large as its payloads only if the task gave up. The small budget makes it spill.
   */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "repeat(md5(string(id)), 8) | 1g | 0 | 0.3",
        "repeat(md5(string(id)), 8) | 4m | 0 | 0.3",
        "concat(sha2(string(id), 512), repeat('x', 40)) | 1g | 0.92 | 1"
      })
  void textIsCompressedOnlyWhileItShrinksWell(
      String text, String budget, double least, double most) {
    set(Setting.TASK_BYTES, budget);
    view("d", "SELECT id, id % 100 k, " + text + " c, 1 x FROM range(0, 60000, 1, 2)");
    String query =
        "SELECT sum(hash(*)) FROM (" + TOTAL.replace("SELECT id,", "SELECT id, c,") + ")";

    QueryAssert result = assertThatQuery(query).runsAsPrefixScan();

    double written = shuffleFiles().stream().mapToLong(File::length).sum();
    assertThat(written / result.metric(Metric.SHUFFLE_BYTES)).isBetween(least, most);
    result.matches(Sql.builtin(query));
  }

  /** Only the second input partition has a NULL key, so the two are hashed by different loops. */
  @Test
  void aKeyHasOneBucketWhetherOrNotItsColumnHasNulls() {
    set(Setting.PIECE_BYTES, "2m");
    view("d", "SELECT id, IF(id = 59999, NULL, id % 100 - 50) k, 1 x FROM range(0, 60000, 1, 2)");

    assertThatQuery(TOTAL).runsAsPrefixScan().matches(Sql.builtin(TOTAL));
  }

  /** The order is all ties, so the totals show whether the runs kept the rows in order. */
  @ParameterizedTest
  @CsvSource({"64k, true", "1g, false"})
  void aMapTaskOverItsBudgetMergesRuns(String budget, boolean spills) {
    set(Setting.TASK_BYTES, budget);
    String query =
        "SELECT id, gpu_cumsum(id) OVER (PARTITION BY k ORDER BY # " + Sql.FORWARD + ") FROM d";

    QueryAssert result =
        assertThatQuery(query.replace("#", "x"))
            .runsAsPrefixScan()
            .matches(Sql.builtin(query.replace("#", "x, id")));

    assertThat(result.metric(Metric.MAP_SPILL_BYTES) > 0).isEqualTo(spills);
  }

  @Test
  void sparkDeletesTheFiles() {
    Dataset<Row> totals = session.sql(TOTAL);
    new QueryAssert(totals).runsAsPrefixScan();
    // A second action reads the files of the first.
    totals.queryExecution().toRdd().count();
    assertThat(shuffleFiles()).hasSize(2);

    totals.queryExecution().toRdd().cleanShuffleDependencies(true);

    assertThat(shuffleFiles()).isEmpty();
  }

  @Test
  void everyTypeArrivesWhole() {
    view("r", RandomTable.query(9001, 3, 7));
    String query =
        "SELECT id, %s, gpu_cumsum(i64) OVER (PARTITION BY i8 ORDER BY id) FROM r"
            .formatted(String.join(", ", RandomTable.KEYS));

    QueryAssert result = assertThatQuery(query).runsAsPrefixScan().matches(Sql.builtin(query));

    assertThat(result.metric(Metric.SPILL_BYTES)).isZero();
  }

  /** All rows have one key, so each map task sends one payload, which a GPU widens in slices. */
  @ParameterizedTest
  @CsvSource({"4097, 1", "50001, 3", "600001, 1"})
  void aLongPayloadArrivesWhole(int rows, int tasks) {
    set(Setting.PIECE_BYTES, "1g");
    view(
        "d",
        """
        SELECT id, id DIV 1000000 k, IF(id %% 11 = 0, NULL, CAST(id * id AS DECIMAL(38, 18))) wide,
          CASE id %% 7 WHEN 0 THEN NULL WHEN 1 THEN '' ELSE concat('user-', id * id %% 100003) END text
        FROM range(0, %d, 1, %d)"""
            .formatted(rows, tasks));
    String query =
        "SELECT sum(hash(*)) FROM (SELECT *, gpu_cumsum(id) OVER (PARTITION BY k ORDER BY id) FROM d)";

    assertThatQuery(query).runsAsPrefixScan().matches(Sql.builtin(query));
  }

  @Test
  void theGpuReceivesNumbersStillPacked() {
    QueryAssert result = assertThatQuery(TOTAL).runsAsPrefixScan();

    // Only the selected column, a result, its bitmap and the edges come back.
    long uploaded = result.metric(Metric.COPIED_BYTES) - 60000 * 17 - 60000 / 8;
    if (engine == TestEngine.GPU) {
      assertThat(uploaded - result.metric(Metric.SHUFFLE_BYTES)).isBetween(0L, 8L);
    } else {
      assertThat(result.metric(Metric.COPIED_BYTES)).isZero();
    }
  }
}
