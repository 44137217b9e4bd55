package io.gpuscan.spark.internal.spread;

import io.gpuscan.spark.internal.exchange.RowShuffle;
import io.gpuscan.spark.internal.partition.HashSample;
import io.gpuscan.spark.internal.partition.KeySample;
import io.gpuscan.spark.internal.partition.Sampler;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.IntPredicate;
import java.util.function.IntSupplier;
import java.util.stream.LongStream;

/** Decides, from what the map tasks wrote, which buckets share a task and which are cut. */
final class TaskSizes {
  /** A sample keeps only this much of a string, since a prefix serves as a cut just as well. */
  static final int SAMPLED_STRING_BYTES = 512;

  /** Larger tasks leave the CPU's caches, and need more pinned memory, for no gain. */
  private static final long MAX_TARGET_BYTES = 96 << 20;

  private static final long MIN_TARGET_BYTES = 4 << 20;

  /** A smaller bucket is not cut: one task finishes it before a second shuffle could start. */
  private static final long MIN_SPLIT_BYTES = 64 << 20;

  /** A source of this size needs about {@link #MIN_SPLIT_BYTES} of working memory. */
  private static final long MIN_PREVIEW_BYTES = 16 << 20;

  /** The working memory for a partition of 128 MiB of files, if they are compressed very well. */
  private static final long MAP_BYTES = 3L << 30;

  private static final long MAP_SOURCE_BYTES = 128 << 20;

  /** Every map task may write a block for each piece of a preview. */
  private static final int MAX_PREVIEW_PIECES = 2000;

  private static final int WAVES = 3;
  private static final int TOTAL_SAMPLES = 1 << 16;
  private static final int MIN_SAMPLES = 16;
  private static final int MAX_PIECES = 10_000;

  private final List<Bucket> buckets;
  private final long totalBytes;
  private final long largestBytes;
  private final long targetBytes;
  private final long splitBytes;

  /**
   * What is known before the map stage runs.
   *
   * @param pieceBytes the size of a piece, where a test fixes it
   */
  record Targets(
      IntSupplier inputPartitions, int parallelism, long taskBytes, Optional<Long> pieceBytes) {
    /** Under adaptive execution, this waits for the jobs of any window below. */
    int maps() {
      return inputPartitions.getAsInt();
    }

    /**
     * How many buckets to write. Each costs every map task a block, so few are best: enough to keep
     * the cores evenly busy, and to leave a typical bucket well within a task's budget.
     */
    int buckets(int limit) {
      long perMap = Math.max(WAVES, MAP_BYTES / taskBytes);
      long enough = Math.max((long) WAVES * parallelism, perMap * maps());
      return pieceBytes.isPresent() ? limit : (int) Math.min(limit, enough);
    }

    /** The partitions to promise before any size is known: the buckets, and room to cut some. */
    int partitions(int buckets) {
      return buckets + 2 * Math.max(Math.min(buckets, MAX_PIECES), WAVES * parallelism);
    }

    boolean isWorthPreview(long sourceBytes) {
      return sourceBytes >= pieceBytes.orElse(MIN_PREVIEW_BYTES);
    }

    /**
     * How many pieces let a source of this size fit its tasks. A piece that does not fit is paged
     * on disk, which is far slower than having more pieces than Spark has shuffle partitions.
     */
    int piecesToFit(long sourceBytes) {
      double pieces = (double) sourceBytes / MAP_SOURCE_BYTES * MAP_BYTES / taskBytes;
      return pieceBytes.isPresent() ? 1 : (int) Math.min(MAX_PREVIEW_PIECES, pieces);
    }

    /**
     * Chooses how to sample. An input that may come back in another order is sampled by hash, so
     * that every run finds the same cuts.
     */
    Sampler.Method sampling(long rowBytes, boolean inputKeepsOrder) {
      KeySample.Rate rate = sampleRate(rowBytes);
      return inputKeepsOrder ? rate : new HashSample.OfRows(rate.capacity(), rate.stringBytes());
    }

    KeySample.Rate sampleRate(long rowBytes) {
      int capacity = Math.max(MIN_SAMPLES, Math.min(8192, TOTAL_SAMPLES / Math.max(1, maps())));
      return new KeySample.Rate(
          capacity,
          Math.max(1, pieceBytes.orElse(MIN_TARGET_BYTES) / rowBytes / 128),
          SAMPLED_STRING_BYTES);
    }

    /**
     * Returns n such that one map task in n samples its keys. It is above 1 only for very many map
     * tasks, and bounds the samples that the driver holds.
     */
    int sampledEvery() {
      return 1 + (int) ((long) maps() * MIN_SAMPLES / (2 * TOTAL_SAMPLES));
    }
  }

  TaskSizes(List<Bucket> buckets, Targets targets) {
    this(buckets, targets, OptionalDouble.empty());
  }

  /** If a fraction is given, each task gets that much of the rows, even if it must spill them. */
  TaskSizes(List<Bucket> buckets, Targets targets, OptionalDouble fraction) {
    this.buckets = buckets;
    long taskBytes = targets.taskBytes;
    totalBytes = bytes().sum();
    long fairShare = totalBytes / targets.parallelism;
    // Take the median over whole pieces, since the small buckets that hold halos would lower it.
    long[] sizes = groups(buckets, 0).stream().mapToLong(TaskSizes::bytes).sorted().toArray();
    long median = sizes[(sizes.length - 1) / 2];
    // Half a task's budget leaves room for the error in the samples.
    largestBytes = Math.max(MIN_TARGET_BYTES, Math.min(MAX_TARGET_BYTES, taskBytes / 2));
    // Aim for two tasks for each core. With one each, a few left over for a second wave would
    // double the stage's time.
    long fastest = Math.max(MIN_TARGET_BYTES, Math.min(largestBytes, fairShare / 2));
    targetBytes =
        targets.pieceBytes.orElse(
            fraction.isPresent() ? (long) Math.ceil(fraction.getAsDouble() * totalBytes) : fastest);
    // A bucket is hot if it would hold up the stage, or would spill where a typical one does not.
    long outlier =
        Math.min(fairShare / 2 * 3, Math.max(taskBytes, sizes.length == 1 ? 0 : 4 * median));
    splitBytes = targets.pieceBytes.orElse(Math.max(MIN_SPLIT_BYTES, outlier));
  }

  /** The working memory to give each task. */
  long targetBytes() {
    return targetBytes;
  }

  /** The working memory for a task that has this fraction of the rows, capped at a fast size. */
  long targetBytes(double fraction) {
    return (long) Math.min(largestBytes, fraction * totalBytes);
  }

  /**
   * Maps each hot bucket to its number of pieces. Together they are about {@code mostPieces} at
   * most.
   */
  SortedMap<Integer, Integer> hotBuckets(int mostPieces) {
    SortedMap<Integer, Integer> pieces = new TreeMap<>();
    long pieceBytes = pieceBytes(mostPieces);
    for (Bucket bucket : buckets) {
      if (bucket.bytes() > Math.max(splitBytes, pieceBytes)) {
        pieces.put(bucket.index(), (int) ((bucket.bytes() + pieceBytes - 1) / pieceBytes));
      }
    }
    return pieces;
  }

  long pieceBytes(int mostPieces) {
    return Math.max(
        targetBytes,
        bytes().filter(size -> size > splitBytes).sum()
            / Math.max(1, Math.min(MAX_PIECES, mostPieces)));
  }

  /** Divides the reading of one hot bucket between several tasks, by ranges of map outputs. */
  List<RowShuffle.Read> readersOf(Bucket bucket) {
    long[] written = bucket.shuffle().bytesByMap(bucket.index());
    double target = (double) Arrays.stream(written).sum() * targetBytes / bucket.bytes();
    List<RowShuffle.Read> reads = new ArrayList<>();
    long total = 0;
    for (int from = 0, to = 1; to <= written.length; to++) {
      total += written[to - 1];
      if (to == written.length || (total > 0 && total + written[to] > target)) {
        reads.add(bucket.shuffle().partOfBucket(bucket.index(), from, to));
        from = to;
        total = 0;
      }
    }
    return reads;
  }

  /**
   * Groups neighbouring buckets until they reach a size. The buckets on either side of a minor cut
   * always stay together.
   */
  static List<List<Bucket>> groups(List<Bucket> buckets, long targetBytes) {
    List<List<Bucket>> groups = new ArrayList<>();
    long total = 0;
    for (List<Bucket> piece : runs(buckets, at -> !buckets.get(at).followsMinorCut())) {
      if (groups.isEmpty() || (total > 0 && total + bytes(piece) > targetBytes)) {
        groups.add(new ArrayList<>());
        total = 0;
      }
      groups.get(groups.size() - 1).addAll(piece);
      total += bytes(piece);
    }
    return groups;
  }

  /** Splits the list into runs. A new run begins at each index that {@code starts} accepts. */
  static List<List<Bucket>> runs(List<Bucket> buckets, IntPredicate starts) {
    List<List<Bucket>> runs = new ArrayList<>();
    for (int from = 0, to = 1; to <= buckets.size(); to++) {
      if (to == buckets.size() || starts.test(to)) {
        runs.add(buckets.subList(from, to));
        from = to;
      }
    }
    return runs;
  }

  private static long bytes(List<Bucket> some) {
    return some.stream().mapToLong(Bucket::bytes).sum();
  }

  private LongStream bytes() {
    return buckets.stream().mapToLong(Bucket::bytes);
  }
}
