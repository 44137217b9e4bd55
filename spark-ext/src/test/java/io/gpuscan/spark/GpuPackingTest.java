package io.gpuscan.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.gpuscan.arrow.TestEngine;
import io.gpuscan.spark.internal.config.Setting;
import io.gpuscan.spark.internal.resources.Metric;
import org.apache.spark.sql.RowFactory;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** When a map task hands its tables to the GPU, and that this changes no result. */
class GpuPackingTest extends EngineSuite {
  private static final String TOTAL =
      "SELECT id, k, sum(x) OVER (PARTITION BY k ORDER BY id) c FROM d";

  @BeforeEach
  void packEveryTableOnTheEngine() {
    set(Setting.REWRITE_BUILTINS, true);
    set(Setting.MIN_GPU_PACK_BYTES, 0);
    view("d", "SELECT id, id % 100 k, id % 7 x FROM range(0, 20000, 1, 2)");
  }

  @Test
  void everyTypeInSeveralTables() {
    set(Setting.TASK_BYTES, "2m");
    view("r", RandomTable.query(5001, 2, 7));
    String query =
        "SELECT id, %s, sum(i64) OVER (PARTITION BY i8 ORDER BY id) FROM r"
            .formatted(String.join(", ", RandomTable.KEYS));

    assertThat(packedOnGpu(query)).isGreaterThanOrEqualTo(ifGpu(5001));
  }

  @Test
  void inSparksPartitionsForAJoin() {
    set("spark.sql.adaptive.enabled", false);
    set("spark.sql.autoBroadcastJoinThreshold", -1);
    String query =
        "SELECT * FROM (%s) JOIN (SELECT k, count(*) FROM d GROUP BY k) USING (k)".formatted(TOTAL);

    assertThat(packedOnGpu(query)).isEqualTo(ifGpu(20000));
  }

  @Test
  void aSplitKeyWithItsTalliesAndFingerprints() {
    set(Setting.PIECE_BYTES, "200k");
    String query = "SELECT id, sum(x) OVER w, sum(x / 4) OVER w FROM d WINDOW w AS (ORDER BY -id)";

    QueryAssert result = run(query).splitsKeys();

    assertThat(result.metric(Metric.SUMMARIES)).isZero();
    assertThat(result.metric(Metric.GPU_PACKED_ROWS)).isEqualTo(ifGpu(20000));
  }

  @Test
  void aTaskStartsOnTheCpuAndMovesOnceItHasEnoughRows() {
    set(Setting.MIN_GPU_PACK_BYTES, "500k");
    assertThat(packedOnGpu(TOTAL)).isZero();

    view("d", "SELECT id, id % 100 k, id % 7 x FROM range(0, 100000, 1, 2)");
    assertThat(packedOnGpu(TOTAL)).isBetween(ifGpu(50000), ifGpu(60000));
  }

  @Test
  void aDeviceThatIsShortOfMemoryLeavesItToTheCpu() {
    set(Setting.ENGINE_LIMIT_BYTES, "300k");

    assertThat(packedOnGpu(TOTAL)).isZero();
  }

  /** The sieve pauses after a table of ties, and starts again where no table would have ended. */
  @Test
  void aTopKDropsTheSameRowsOnEitherEngine() {
    set(Setting.TASK_BYTES, "256m");
    view("d", "SELECT id % 100 k, greatest(id, 39999) t FROM range(0, 2400000, 1, 2)");
    String query =
        "SELECT count(*) FROM (SELECT rank() OVER (PARTITION BY k ORDER BY t) r FROM d) WHERE r = 1";
    QueryAssert result = assertThatQuery(query).runsAsPrefixScan();
    set(Setting.ENGINE, "cpu");
    QueryAssert onCpu = assertThatQuery(query).runsAsPrefixScan();

    assertThat(result.rows()).containsExactly(RowFactory.create(40000L));
    assertThat(result.metric(Metric.GPU_PACKED_ROWS)).isGreaterThanOrEqualTo(ifGpu(1_000_000));
    assertThat(result.metric(Metric.DROPPED_ROWS))
        .isGreaterThan(1_300_000)
        .isEqualTo(onCpu.metric(Metric.DROPPED_ROWS));
  }

  /** The suite then checks that no pinned or device memory is left. */
  @Test
  void aTaskThatFailsBetweenTablesFreesThem() {
    set(Setting.TASK_BYTES, "1m");
    view(
        "d",
        "SELECT id, id % 100 k, IF(id = 9000, raise_error('bad row'), id) x FROM range(0, 20000, 1, 2)");

    assertThatThrownBy(() -> assertThatQuery(TOTAL)).hasMessageContaining("bad row");
  }

  private QueryAssert run(String query) {
    return assertThatQuery(query).runsAsPrefixScan().matches(query);
  }

  private long packedOnGpu(String query) {
    return run(query).metric(Metric.GPU_PACKED_ROWS);
  }

  private long ifGpu(long rows) {
    return engine == TestEngine.GPU ? rows : 0;
  }
}
