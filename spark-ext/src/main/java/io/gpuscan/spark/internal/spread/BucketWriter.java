package io.gpuscan.spark.internal.spread;

import io.gpuscan.spark.internal.exchange.ReaderRdd;
import io.gpuscan.spark.internal.exchange.RowShuffle;
import io.gpuscan.spark.internal.exec.WindowJob;
import io.gpuscan.spark.internal.interop.Pull;
import io.gpuscan.spark.internal.mapper.Bucketing;
import io.gpuscan.spark.internal.mapper.MapTask;
import io.gpuscan.spark.internal.mapper.RepackTask;
import io.gpuscan.spark.internal.mapper.Tally;
import io.gpuscan.spark.internal.partition.Cut;
import io.gpuscan.spark.internal.partition.Cuts;
import io.gpuscan.spark.internal.partition.KeySample;
import io.gpuscan.spark.internal.partition.Sampler;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.InternalRow;
import scala.Tuple2;

/** Runs the stages that write a window's rows by bucket, and returns what they reported. */
final class BucketWriter {
  private final Splitting splitting;
  private final WindowJob job;
  private final MapStage maps;

  BucketWriter(Splitting splitting, MapStage maps) {
    this.splitting = splitting;
    this.maps = maps;
    job = splitting.job();
  }

  record Written(List<Bucket> buckets, List<byte[]> samples, long bytes) {}

  /** Writes the shuffle without sampling its keys, for a window whose buckets will not be cut. */
  Written write(Bucketing bucketing) {
    return write(bucketing, new KeySample.Rate(0, 0, 0), 0);
  }

  /** Writes the shuffle, and has one map task in every {@code sampledEvery} sample its keys. */
  Written write(Bucketing bucketing, Sampler.Method sampling, int sampledEvery) {
    MapReports reports =
        MapReports.register(
            maps.context(), bucketing.buckets(), samples -> sampling.merge(job.spec(), samples));
    MapTask.Reporting reporting = new MapTask.Reporting(reports, sampling, sampledEvery);
    return write(maps.shuffle(job, bucketing, Optional.of(reporting)), bucketing, reports);
  }

  /**
   * Shuffles the rows of the hot buckets a second time, by their cuts. Returns all the buckets in
   * order, with each hot one replaced by its pieces.
   */
  List<Bucket> cut(List<Bucket> buckets, Cuts cuts, TaskSizes sizes) {
    return withHotOnesCut(buckets, cuts, repack(buckets, cuts, sizes));
  }

  private Written write(RowShuffle shuffle, Bucketing bucketing, MapReports reports) {
    long bytes = shuffle.write();
    Map<Integer, Cut> cutBefore = new HashMap<>();
    if (bucketing instanceof Bucketing.ByCuts by) {
      for (Cuts.Range range : by.cuts().ranges().values()) {
        IntStream.range(range.fromCut(), range.toCut())
            .forEach(
                cut ->
                    cutBefore.put(
                        range.firstBucket() + 1 + cut - range.fromCut(),
                        by.cuts().cuts().get(cut)));
      }
    }
    return new Written(
        reports.takeBuckets(
            shuffle,
            shuffle.maps(),
            job.spec(),
            bucket -> Optional.ofNullable(cutBefore.get(bucket))),
        reports.takeSamples(),
        bytes);
  }

  Bucketing.ByCuts byCuts(Cuts cuts, int bucket) {
    return new Bucketing.ByCuts(
        cuts,
        bucket,
        Tally.suits(job.spec(), cuts, maps.input().getNumPartitions()),
        splitting.fingerprinted());
  }

  private List<Bucket> repack(List<Bucket> first, Cuts cuts, TaskSizes sizes) {
    MapReports reports = MapReports.register(maps.context(), cuts.buckets(), none -> none);
    List<ReaderRdd.Task<Tuple2<Object, InternalRow>>> tasks = new ArrayList<>();
    for (int hot : cuts.ranges().keySet()) {
      Bucketing.ByCuts bucketing = byCuts(cuts, hot);
      sizes
          .readersOf(first.get(hot))
          .forEach(read -> tasks.add(repacking(job, read, bucketing, reports, tasks.size())));
    }
    RowShuffle second =
        maps.register(job, ReaderRdd.of(maps.context(), Tuple2.class, tasks), cuts.buckets());
    return write(second, byCuts(cuts, cuts.ranges().firstKey()), reports).buckets;
  }

  private static ReaderRdd.Task<Tuple2<Object, InternalRow>> repacking(
      WindowJob job,
      RowShuffle.Read read,
      Bucketing.ByCuts bucketing,
      MapReports reports,
      int task) {
    return new ReaderRdd.Task<>(
        List.of(read),
        (input, context) ->
            RowShuffle.records(
                new Pull<>(new RepackTask(job, bucketing, reports, task, input.get(), context)),
                job.metrics()));
  }

  private static List<Bucket> withHotOnesCut(List<Bucket> first, Cuts cuts, List<Bucket> second) {
    List<Bucket> all = new ArrayList<>();
    for (Bucket bucket : first) {
      Cuts.Range range = cuts.ranges().get(bucket.index());
      if (range == null) {
        all.add(bucket);
        continue;
      }
      // The new cuts were chosen from this bucket alone. If it shares a group of ties with a
      // neighbour, they could not know that, so every seam inside it is marked as one of ties.
      boolean tied =
          first.stream()
              .skip(bucket.index())
              .limit(2)
              .anyMatch(near -> near.seam() == Cut.Seam.TIES);
      all.add(second.get(range.firstBucket()).after(bucket.seam(), bucket.followsMinorCut()));
      second.subList(range.firstBucket() + 1, range.endBucket()).stream()
          .map(part -> tied ? part.after(Cut.Seam.TIES, part.followsMinorCut()) : part)
          .forEach(all::add);
    }
    return all;
  }
}
