package io.gpuscan.spark.internal.spread;

import io.gpuscan.spark.internal.exec.WindowJob;
import io.gpuscan.spark.internal.mapper.Bucketing;
import io.gpuscan.spark.internal.partition.Cuts;
import io.gpuscan.spark.internal.partition.HashSample;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;

/**
 * Lays out tasks from nothing but the keys of the rows. They are then the same in every run of a
 * query, whichever columns and functions it reads, and however its input is divided. So sizes here
 * are counts of rows, and a key is cut only between groups of ties.
 */
final class RepeatableSpreader {
  private static final int MAX_PIECES = 64;

  /** A value with very many rows gets a cut on each side, so each piece may turn into two tasks. */
  static final int MAX_GLOBAL_TASKS = 2 * MAX_PIECES + 1;

  private static final int SAMPLES = 64 * MAX_PIECES;
  private static final long MIN_PIECE_ROWS = 1 << 15;

  /** Below this, one task is done before a second shuffle could start. */
  private static final long MIN_SPLIT_ROWS = 1 << 19;

  /** The working memory that every row is assumed to need, whatever its real columns are. */
  private static final long WORKING_ROW_BYTES = 128;

  /** The bytes that every row is assumed to take in a shuffle. */
  private static final long SHUFFLED_ROW_BYTES = 32;

  private final Splitting splitting;
  private final WindowJob job;
  private final MapStage maps;
  private final BucketWriter writer;

  RepeatableSpreader(Splitting splitting, MapStage maps) {
    this.splitting = splitting;
    this.maps = maps;
    job = splitting.job();
    writer = new BucketWriter(splitting, maps);
  }

  /** Whole keys, in about as few tasks as adaptive execution would make. */
  List<Assignment> keyed(int buckets, Coalescing coalescing) {
    List<Bucket> written =
        writer.write(new Bucketing.ByKey(buckets)).buckets().stream()
            .map(bucket -> bucket.sized(bucket.rows() * SHUFFLED_ROW_BYTES))
            .toList();
    long taskBytes = coalescing.bytesPerTask(written.stream().mapToLong(Bucket::bytes).sum());
    return TaskSizes.groups(written, taskBytes).stream().map(Assignment::whole).toList();
  }

  /** For a window with no partition keys. */
  List<Assignment> global(TaskSizes.Targets targets) {
    Bucketing together = new Bucketing.ByKey(1);
    BucketWriter.Written all =
        splitting.dividesBuckets()
            ? writer.write(
                together, new HashSample.OfKeys(SAMPLES, TaskSizes.SAMPLED_STRING_BYTES), 1)
            : writer.write(together);
    long rows = all.buckets().get(0).rows();
    Optional<Long> fixedRows = targets.pieceBytes().map(bytes -> bytes / WORKING_ROW_BYTES + 1);
    int pieces = (int) Math.min(MAX_PIECES, rows / fixedRows.orElse(MIN_PIECE_ROWS) + 1);
    SortedMap<Integer, Integer> toCut =
        new TreeMap<>(rows < fixedRows.orElse(MIN_SPLIT_ROWS) ? Map.of() : Map.of(0, pieces));
    List<Bucket> buckets =
        Cuts.forTasks(job.spec(), all.samples(), toCut, rows / pieces + 1, false)
            .map(cuts -> writer.cut(all.buckets(), cuts, new TaskSizes(all.buckets(), targets)))
            .orElse(all.buckets());
    // A target size of 0 stops pieces from being merged, so each becomes a task of its own.
    return new Reducers(job, maps.context(), 0, true).assign(buckets);
  }
}
