package io.gpuscan.spark.internal.spread;

import io.gpuscan.arrow.internal.stitch.Needs;
import io.gpuscan.spark.internal.exchange.ReaderRdd;
import io.gpuscan.spark.internal.exchange.RowShuffle;
import io.gpuscan.spark.internal.exec.WindowJob;
import io.gpuscan.spark.internal.interop.Pull;
import io.gpuscan.spark.internal.partition.Cut;
import io.gpuscan.spark.internal.partition.Cuts;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.LongUnaryOperator;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.InternalRow;
import scala.Tuple2;

/** Writes a window's shuffle, and lays out tasks of even size from what it wrote. */
final class Spreader {
  private final Splitting splitting;
  private final WindowJob job;
  private final MapStage maps;
  private final TaskSizes.Targets targets;
  private final int mostTasks;

  /** The layout never has more than the given number of tasks, which is at least the buckets. */
  Spreader(Splitting splitting, MapStage maps, TaskSizes.Targets targets, int mostTasks) {
    this.splitting = splitting;
    job = splitting.job();
    this.maps = maps;
    this.targets = targets;
    this.mostTasks = mostTasks;
  }

  /**
   * Whole keys.
   *
   * @param bytesPerTask what each task should read, from what was written in all
   */
  List<Assignment> coalesced(int buckets, LongUnaryOperator bytesPerTask) {
    Written written = write(new Bucketing.ByKey(buckets), false);
    double fraction = (double) bytesPerTask.applyAsLong(written.bytes) / Math.max(1, written.bytes);
    return reducers(new TaskSizes(written.buckets, targets).targetBytes(fraction))
        .assign(written.buckets);
  }

  /** Hot buckets are shuffled again, by their cuts. */
  List<Assignment> spread(int buckets, Optional<PreviewInput> previewable) {
    Optional<Cuts> previewed =
        previewable
            .filter(
                input ->
                    splitting.grain() == Splitting.Grain.ORIGIN
                        && new Needs(job.spec()).allowSplit())
            .filter(input -> targets.isWorthPreview(input.bytes()))
            .flatMap(input -> Preview.cuts(job, maps.input(), input, buckets));
    Bucketing bucketing =
        previewed
            .filter(cuts -> cuts.pieces() <= mostTasks)
            .<Bucketing>map(cuts -> byCuts(cuts, 0))
            .orElse(new Bucketing.ByKey(job.spec().keys().partition().isEmpty() ? 1 : buckets));
    Written first = write(bucketing, splitting.dividesBuckets());
    TaskSizes sizes = new TaskSizes(first.buckets, targets);
    int spare = mostTasks - bucketing.fullBuckets();
    // Setting a hot value apart takes two more cuts.
    long pieceRows = sizes.pieceBytes(spare / 2) / job.spec().rowBytes() + 1;
    List<Bucket> all =
        Cuts.forTasks(
                job.spec(),
                first.samples,
                sizes.hotBuckets(spare / 2),
                pieceRows,
                splitting.grain() == Splitting.Grain.ORIGIN)
            .filter(cuts -> cuts.pieces() <= spare)
            .map(cuts -> withHotOnesCut(first.buckets, cuts, repack(first.buckets, cuts, sizes)))
            .orElse(first.buckets);
    return reducers(sizes.targetBytes()).assign(all);
  }

  private record Written(List<Bucket> buckets, List<byte[]> samples, long bytes) {}

  private Written write(Bucketing bucketing, boolean samples) {
    MapReports reports = MapReports.register(maps.context(), bucketing.buckets());
    MapTask.Reporting reporting =
        new MapTask.Reporting(
            reports,
            targets.sampleRate(job.spec().rowBytes()),
            samples ? targets.sampledEvery() : 0);
    return write(maps.shuffle(job, bucketing, Optional.of(reporting)), bucketing, reports);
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

  private Bucketing.ByCuts byCuts(Cuts cuts, int bucket) {
    return new Bucketing.ByCuts(
        cuts, bucket, Tally.suits(job.spec(), cuts, targets.maps()), splitting.fingerprinted());
  }

  private List<Bucket> repack(List<Bucket> first, Cuts cuts, TaskSizes sizes) {
    MapReports reports = MapReports.register(maps.context(), cuts.buckets());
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
      // The second cuts saw only this bucket, and not that its ties go on in a neighbour.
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

  private Reducers reducers(long targetBytes) {
    return new Reducers(job, maps.context(), targetBytes);
  }
}
