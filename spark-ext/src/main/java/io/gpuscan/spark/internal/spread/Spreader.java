package io.gpuscan.spark.internal.spread;

import io.gpuscan.arrow.internal.column.ColumnType;
import io.gpuscan.arrow.internal.stitch.Needs;
import io.gpuscan.spark.internal.exec.WindowJob;
import io.gpuscan.spark.internal.mapper.Bucketing;
import io.gpuscan.spark.internal.partition.Cuts;
import java.util.List;
import java.util.Optional;
import java.util.OptionalDouble;

/** Writes a window's shuffle, and lays out tasks of even size from what it wrote. */
final class Spreader {
  private final Splitting splitting;
  private final WindowJob job;
  private final MapStage maps;
  private final BucketWriter writer;
  private final TaskSizes.Targets targets;
  private final Coalescing coalescing;

  Spreader(Splitting splitting, MapStage maps, TaskSizes.Targets targets, Coalescing coalescing) {
    this.splitting = splitting;
    this.maps = maps;
    this.targets = targets;
    this.coalescing = coalescing;
    job = splitting.job();
    writer = new BucketWriter(splitting, maps);
  }

  /** Whole keys, in as few tasks as adaptive execution would make of Spark's own exchange. */
  List<Assignment> coalesced(int maxBuckets) {
    BucketWriter.Written written = writer.write(new Bucketing.ByKey(buckets(maxBuckets)));
    TaskSizes sizes = sizes(written);
    return reducers(
            coalescing.sizesFiles()
                ? sizes.targetBytes()
                : sizes.targetBytes(advisedShare(written)))
        .assign(written.buckets());
  }

  /**
   * Writes the shuffle, and then shuffles any hot bucket a second time to cut it into pieces.
   *
   * @param mostTasks the most tasks that may result, which is at least the number of buckets
   */
  List<Assignment> spread(int maxBuckets, int mostTasks, Optional<PreviewInput> previewable) {
    int buckets = buckets(maxBuckets);
    boolean cutsTies = splitting.grain() == Splitting.Grain.ORIGIN;
    Bucketing bucketing =
        previewable
            .filter(input -> cutsTies && new Needs(job.spec()).allowSplit())
            .filter(input -> targets.isWorthPreview(input.bytes()))
            .flatMap(input -> preview(input, buckets, mostTasks))
            .filter(cuts -> cuts.pieces() <= mostTasks)
            .<Bucketing>map(cuts -> writer.byCuts(cuts, 0))
            .orElse(new Bucketing.ByKey(job.spec().keys().partition().isEmpty() ? 1 : buckets));
    BucketWriter.Written first =
        splitting.dividesBuckets()
            ? writer.write(
                bucketing,
                targets.sampling(job.spec().rowBytes(), maps.keepsOrder()),
                targets.sampledEvery())
            : writer.write(bucketing);

    TaskSizes sizes = sizes(first);
    int spare = mostTasks - bucketing.fullBuckets();
    // Aim for half of the spare tasks, since a hot value needs an extra cut on each side.
    long pieceRows = sizes.pieceBytes(spare / 2) / job.spec().rowBytes() + 1;
    List<Bucket> all =
        Cuts.forTasks(job.spec(), first.samples(), sizes.hotBuckets(spare / 2), pieceRows, cutsTies)
            .filter(cuts -> cuts.pieces() <= spare)
            .map(cuts -> writer.cut(first.buckets(), cuts, sizes))
            .orElse(first.buckets());
    return reducers(sizes.targetBytes()).assign(all);
  }

  private Optional<Cuts> preview(PreviewInput input, int buckets, int mostTasks) {
    // Leave half of the tasks for cutting again where the preview misleads.
    int pieces = Math.max(buckets, Math.min(mostTasks / 2, targets.piecesToFit(input.bytes())));
    return Preview.cuts(job, maps.input(), input, pieces, targets);
  }

  /**
   * How many buckets to write. To size output files it takes as many as it may, because a task can
   * come close to the advised size only if it is made up of several small buckets.
   */
  private int buckets(int maxBuckets) {
    return coalescing.sizesFiles() ? maxBuckets : targets.buckets(maxBuckets);
  }

  private TaskSizes sizes(BucketWriter.Written written) {
    return new TaskSizes(
        written.buckets(),
        targets,
        coalescing.sizesFiles()
            ? OptionalDouble.of(advisedShare(written))
            : OptionalDouble.empty());
  }

  /** The fraction of all the rows that adaptive execution would give each task. */
  private double advisedShare(BucketWriter.Written written) {
    // The written size depends on the order of the rows, through narrowing and compression. If that
    // order may change between runs, use an estimate that does not.
    long bytes =
        maps.keepsOrder()
            ? written.bytes()
            : written.buckets().stream().mapToLong(this::plainBytes).sum() / 2;
    return Math.min(1, (double) coalescing.bytesPerTask(bytes) / Math.max(1, bytes));
  }

  private long plainBytes(Bucket bucket) {
    long stringBytes = (bucket.bytes() - job.spec().workingBytes(bucket.rows(), 0)) / 2;
    return stringBytes
        + bucket.rows() * job.spec().columns().stream().mapToInt(ColumnType::width).sum();
  }

  private Reducers reducers(long targetBytes) {
    return new Reducers(job, maps.context(), targetBytes, false);
  }
}
