package io.gpuscan.spark.internal.spread;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpuscan.arrow.internal.column.ColumnType;
import io.gpuscan.arrow.internal.function.WindowSpec;
import io.gpuscan.arrow.internal.sort.WindowKeys;
import io.gpuscan.spark.internal.mapper.MapReport;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.apache.spark.util.SizeEstimator;
import org.junit.jupiter.api.Test;

/** What the driver keeps of a very large map stage. */
class MapReportsTest {
  private static final int MAPS = 100_000;
  private static final int BUCKETS = 10_000;

  @Test
  void aHundredThousandMapsOfTenThousandBucketsTakeAFewMegabytes() {
    TaskSizes.Targets targets = new TaskSizes.Targets(() -> MAPS, 1000, 1L << 30, Optional.empty());
    // A sampled row of two keys takes about 24 bytes.
    int sampleBytes = 24 * targets.sampleRate(100).capacity();
    long[] ones = new long[BUCKETS];
    Arrays.fill(ones, 1);
    MapReports driver = new MapReports(BUCKETS);
    for (int attempt = 0; attempt < MAPS + 500; attempt++) {
      int map = attempt % MAPS;
      MapReports task = driver.copy();
      task.add(
          new MapReport(
              map,
              ones,
              ones,
              ones,
              new byte[map % targets.sampledEvery() == 0 ? sampleBytes : 0],
              List.of()));
      driver.merge(task);
    }

    assertThat(SizeEstimator.estimate(driver)).isLessThan(5L << 20);
    WindowSpec spec =
        new WindowSpec(
            List.of(ColumnType.INT64),
            new WindowKeys(List.of(), List.of(), List.of()),
            List.of(),
            List.of(0));
    List<Bucket> buckets = driver.takeBuckets(null, MAPS, spec, bucket -> Optional.empty());
    assertThat(buckets)
        .hasSize(BUCKETS)
        .allMatch(bucket -> bucket.rows() == MAPS, "a retried task counts once");
    assertThat(new TaskSizes(buckets, targets).hotBuckets(Integer.MAX_VALUE)).isEmpty();
  }
}
