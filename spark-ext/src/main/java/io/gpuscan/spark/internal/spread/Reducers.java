package io.gpuscan.spark.internal.spread;

import io.gpuscan.arrow.internal.function.Aggregate;
import io.gpuscan.arrow.internal.function.Carry;
import io.gpuscan.arrow.internal.runtime.CpuEngine;
import io.gpuscan.arrow.internal.runtime.HostMemory;
import io.gpuscan.arrow.internal.stitch.Needs;
import io.gpuscan.arrow.internal.stitch.Piece;
import io.gpuscan.arrow.internal.stitch.Stitcher;
import io.gpuscan.arrow.internal.stitch.Summary;
import io.gpuscan.arrow.internal.stitch.Total;
import io.gpuscan.arrow.internal.stitch.Witnesses;
import io.gpuscan.spark.internal.exchange.ReaderRdd;
import io.gpuscan.spark.internal.exec.WindowJob;
import io.gpuscan.spark.internal.interop.TaskRdd;
import io.gpuscan.spark.internal.partition.Cut;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.apache.spark.SparkContext;
import org.apache.spark.sql.util.ArrowUtils;

/**
 * Lays out the tasks that read written buckets. A key that lies in several is stitched together.
 */
final class Reducers {
  /** The witnesses of all pieces reach the driver, and go on to every executor. */
  private static final long WITNESS_BYTES = 16 << 20;

  private static final long MIN_WITNESS_BYTES = 4 << 10;

  /** A halo may be as large as a task's budget or as this many pieces, whichever is more. */
  private static final int MAX_HALO_PIECES = 4;

  private final WindowJob job;
  private final SparkContext context;
  private final long targetBytes;
  private final boolean alwaysSplits;
  private final Needs needs;

  /**
   * @param alwaysSplits true if the layout of the tasks must not depend on the values. A key that
   *     cannot be stitched then keeps its several tasks, and each evaluates the whole key.
   */
  Reducers(WindowJob job, SparkContext context, long targetBytes, boolean alwaysSplits) {
    this.alwaysSplits = alwaysSplits;
    this.job = job;
    this.context = context;
    this.targetBytes = targetBytes;
    needs = new Needs(job.spec());
  }

  /**
   * Returns the tasks in the order of the buckets. If the map tasks did not add up the summaries
   * that a split key needs, this runs a job to compute them.
   */
  List<Assignment> assign(List<Bucket> buckets) {
    List<List<Bucket>> keys =
        TaskSizes.runs(buckets, at -> buckets.get(at).seam() == Cut.Seam.NOTHING);
    Map<Bucket, Summary> summaries = summaries(keys.stream().filter(this::isSplit).toList());
    List<Assignment> tasks = new ArrayList<>();
    List<Bucket> whole = new ArrayList<>();
    for (List<Bucket> key : keys) {
      if (key.size() == 1) {
        whole.addAll(key);
      } else {
        assignWhole(whole, tasks);
        Optional<List<Assignment>> split = isSplit(key) ? stitch(key, summaries) : Optional.empty();
        tasks.addAll(
            split.orElseGet(
                () ->
                    alwaysSplits && isSplit(key)
                        ? slices(key, summaries)
                        : List.of(Assignment.whole(key))));
      }
    }
    assignWhole(whole, tasks);
    return tasks;
  }

  private void assignWhole(List<Bucket> buckets, List<Assignment> tasks) {
    TaskSizes.groups(buckets, targetBytes).forEach(group -> tasks.add(Assignment.whole(group)));
    buckets.clear();
  }

  private boolean isSplit(List<Bucket> key) {
    return key.size() > 1 && groups(key).stream().filter(Reducers::hasRows).count() > 1;
  }

  /**
   * Groups the buckets of one key into tasks. Where a group of ties spans several buckets, a task
   * holds either only buckets of that group, or none of them.
   */
  private List<List<Bucket>> groups(List<Bucket> key) {
    IntPredicate tied = at -> at < key.size() && key.get(at).seam() == Cut.Seam.TIES;
    return TaskSizes.runs(key, at -> !tied.test(at) && (tied.test(at - 1) || tied.test(at + 1)))
        .stream()
        .flatMap(run -> TaskSizes.groups(run, targetBytes).stream())
        .toList();
  }

  private static boolean hasRows(List<Bucket> buckets) {
    return buckets.stream().anyMatch(bucket -> bucket.rows() > 0);
  }

  /** The tasks of a split key, each with its carry and halo. Empty if the key must stay whole. */
  private Optional<List<Assignment>> stitch(List<Bucket> key, Map<Bucket, Summary> summaries) {
    List<Piece> pieces =
        key.stream()
            .map(
                bucket ->
                    new Piece(
                        bucket.rows(),
                        bucket.bytes(),
                        bucket.seam() == Cut.Seam.TIES,
                        summaries.get(bucket)))
            .toList();
    if (!pieces.stream().allMatch(piece -> piece.summary().isUsable())) {
      return Optional.empty();
    }
    long largest = pieces.stream().mapToLong(Piece::bytes).max().orElseThrow();
    try (HostMemory memory = CpuEngine.get().openHostMemory(ArrowUtils.rootAllocator())) {
      Stitcher stitcher =
          new Stitcher(
              job.spec(),
              pieces,
              alwaysSplits
                  ? Long.MAX_VALUE
                  : Math.max(job.conf().taskBytes(), MAX_HALO_PIECES * largest),
              memory);
      List<Assignment> tasks = new ArrayList<>();
      int end = 0;
      for (List<Bucket> own : groups(key)) {
        end += own.size();
        if (hasRows(own)) {
          Optional<Stitcher.Share> share = stitcher.share(end - own.size(), end);
          if (share.isEmpty()) {
            return Optional.empty();
          }
          List<Bucket> read = key.subList(share.get().from(), share.get().to());
          tasks.add(
              new Assignment(
                  Bucket.reads(read),
                  new WindowJob.Context(
                      share.get(), read.stream().mapToLong(Bucket::fingerprint).sum())));
        }
      }
      return Optional.of(tasks);
    }
  }

  /**
   * The fallback for a key that cannot be stitched but must keep its tasks: each task evaluates the
   * whole key, and returns only its own rows. This is right only if no cut separates tied rows.
   */
  private List<Assignment> slices(List<Bucket> key, Map<Bucket, Summary> summaries) {
    long fingerprint = key.stream().mapToLong(Bucket::fingerprint).sum();
    List<Assignment> tasks = new ArrayList<>();
    long from = 0;
    long groupsBefore = 0;
    for (List<Bucket> own : groups(key)) {
      long to = from + own.stream().mapToLong(Bucket::rows).sum();
      if (to > from) {
        Stitcher.Share share =
            new Stitcher.Share(
                0, key.size(), Witnesses.NONE, Witnesses.NONE, Carry.slice(from, to, groupsBefore));
        tasks.add(new Assignment(Bucket.reads(key), new WindowJob.Context(share, fingerprint)));
      }
      from = to;
      groupsBefore += own.stream().mapToLong(bucket -> summaries.get(bucket).groups()).sum();
    }
    return tasks;
  }

  private Map<Bucket, Summary> summaries(List<List<Bucket>> keys) {
    Map<Bucket, Summary> summaries = new IdentityHashMap<>();
    List<Bucket> unread = new ArrayList<>();
    for (List<Bucket> key : keys) {
      boolean addsUp = addsUp(key);
      for (Bucket bucket : key) {
        if (addsUp || bucket.rows() == 0) {
          summaries.put(bucket, Summary.of(addsUp ? statesOf(bucket) : Map.of()));
        } else {
          unread.add(bucket);
        }
      }
    }
    if (!unread.isEmpty()) {
      long witnessBytes = Math.max(MIN_WITNESS_BYTES, WITNESS_BYTES / unread.size());
      List<ReaderRdd.Task<Summary>> tasks =
          unread.stream().map(bucket -> summarising(job, bucket, witnessBytes)).toList();
      List<Summary> found =
          TaskRdd.collect(
              ReaderRdd.of(context, Summary.class, tasks), IntStream.range(0, tasks.size()));
      IntStream.range(0, found.size()).forEach(i -> summaries.put(unread.get(i), found.get(i)));
    }
    return summaries;
  }

  private static ReaderRdd.Task<Summary> summarising(
      WindowJob job, Bucket bucket, long witnessBytes) {
    long fingerprint = bucket.fingerprint();
    return new ReaderRdd.Task<>(
        Bucket.reads(List.of(bucket)),
        (input, task) ->
            List.of(job.summarise(input.get(), fingerprint, witnessBytes, task)).iterator());
  }

  /**
   * Whether the totals that the map tasks added up can serve as the key's summaries. They cannot if
   * the order of the terms could decide an overflow, an infinity or a NaN, since they were added in
   * input order.
   */
  private boolean addsUp(List<Bucket> key) {
    List<Aggregate> aggregates = List.copyOf(needs.states().values());
    if (!needs.addUp()
        || (!aggregates.isEmpty() && key.stream().anyMatch(bucket -> bucket.totals().isEmpty()))) {
      return false;
    }
    return IntStream.range(0, aggregates.size())
        .allMatch(
            f -> {
              Total all = new Total();
              key.forEach(bucket -> all.add(bucket.totals().orElseThrow().get(f)));
              return all.isSafeInAnyOrder(aggregates.get(f));
            });
  }

  private Map<Integer, long[]> statesOf(Bucket bucket) {
    Map<Integer, long[]> states = new HashMap<>();
    needs
        .states()
        .forEach(
            (f, aggregate) ->
                states.put(f, bucket.totals().orElseThrow().get(states.size()).toState(aggregate)));
    return states;
  }
}
