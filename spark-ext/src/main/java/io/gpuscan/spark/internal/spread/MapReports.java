package io.gpuscan.spark.internal.spread;

import io.gpuscan.arrow.internal.function.WindowSpec;
import io.gpuscan.arrow.internal.stitch.Total;
import io.gpuscan.spark.internal.exchange.RowShuffle;
import io.gpuscan.spark.internal.mapper.MapReport;
import io.gpuscan.spark.internal.mapper.Tally;
import io.gpuscan.spark.internal.partition.Cut;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.IntFunction;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.apache.spark.SparkContext;
import org.apache.spark.util.AccumulatorV2;

/**
 * Adds up the reports of a map stage as they reach the driver, so that its memory does not grow
 * with maps times buckets. A retried or speculated task reports twice, and counts once.
 */
final class MapReports extends AccumulatorV2<MapReport, MapReports> {
  private static final int MERGED_AT_ONCE = 16;

  private final int buckets;

  /** The report of the one task that holds this copy of the accumulator, on an executor. */
  private MapReport own;

  // The tasks that have been counted. This and the fields below are used only on the driver.
  private final BitSet reported = new BitSet();
  private final transient UnaryOperator<List<byte[]>> merger;
  private List<byte[]> samples = new ArrayList<>();
  private final List<Tally.Totals> tallies = new ArrayList<>();
  private long[][] sums;

  MapReports(int buckets) {
    this(buckets, samples -> samples);
  }

  private MapReports(int buckets, UnaryOperator<List<byte[]>> merger) {
    this.buckets = buckets;
    this.merger = merger;
  }

  /**
   * @param merger combines the samples of several tasks into fewer, or returns them unchanged
   */
  static MapReports register(
      SparkContext context, int buckets, UnaryOperator<List<byte[]>> merger) {
    MapReports reports = new MapReports(buckets, merger);
    context.register(reports);
    return reports;
  }

  @Override
  public void add(MapReport report) {
    own = report;
  }

  @Override
  public synchronized void merge(AccumulatorV2<MapReport, MapReports> task) {
    MapReport report = ((MapReports) task).own;
    if (report == null || reported.get(report.task())) {
      return;
    }
    reported.set(report.task());
    sums = sums == null ? new long[3][buckets] : sums;
    for (int bucket = 0; bucket < buckets; bucket++) {
      sums[0][bucket] += report.rows()[bucket];
      sums[1][bucket] += report.stringBytes()[bucket];
      sums[2][bucket] += report.fingerprints()[bucket];
    }
    if (report.samples().length > 0) {
      samples.add(report.samples());
      samples = samples.size() == MERGED_AT_ONCE ? new ArrayList<>(merger.apply(samples)) : samples;
    }
    tallies.addAll(report.tallies());
  }

  synchronized List<byte[]> takeSamples() {
    List<byte[]> taken = List.copyOf(merger.apply(samples));
    samples.clear();
    return taken;
  }

  /**
   * Turns the reports into buckets. Call it once, after the stage has finished.
   *
   * @param cutBefore gives the cut between a bucket and the one before it, if there is one
   */
  synchronized List<Bucket> takeBuckets(
      RowShuffle shuffle, int tasks, WindowSpec spec, IntFunction<Optional<Cut>> cutBefore) {
    if (reported.cardinality() != tasks) {
      throw new IllegalStateException(
          "%d of %d map tasks reported their sizes.".formatted(reported.cardinality(), tasks));
    }
    long[][] all = sums == null ? new long[3][buckets] : sums;
    Map<Integer, List<Total>> totals = Tally.byBucket(tallies);
    tallies.clear();
    return IntStream.range(0, buckets)
        .mapToObj(
            b ->
                new Bucket(
                    shuffle,
                    b,
                    all[0][b],
                    spec.workingBytes(all[0][b], all[1][b]),
                    all[2][b],
                    cutBefore.apply(b).map(Cut::seam).orElse(Cut.Seam.NOTHING),
                    cutBefore.apply(b).filter(Cut::isMinor).isPresent(),
                    Optional.ofNullable(totals.get(b))))
        .toList();
  }

  @Override
  public synchronized boolean isZero() {
    return own == null && reported.isEmpty();
  }

  /** Returns an empty accumulator, since Spark makes a copy only to send an empty one to tasks. */
  @Override
  public MapReports copy() {
    return new MapReports(buckets);
  }

  @Override
  public void reset() {
    own = null;
  }

  @Override
  public MapReports value() {
    return this;
  }
}
