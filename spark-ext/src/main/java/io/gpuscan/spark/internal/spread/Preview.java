package io.gpuscan.spark.internal.spread;

import io.gpuscan.arrow.internal.column.ColumnType;
import io.gpuscan.arrow.internal.column.Table;
import io.gpuscan.spark.internal.exec.WindowJob;
import io.gpuscan.spark.internal.interop.Pull;
import io.gpuscan.spark.internal.interop.TaskRdd;
import io.gpuscan.spark.internal.mapper.Bucketing;
import io.gpuscan.spark.internal.mapper.StagingTable;
import io.gpuscan.spark.internal.partition.Cuts;
import io.gpuscan.spark.internal.partition.KeySample;
import io.gpuscan.spark.internal.resources.TaskScope;
import io.gpuscan.spark.internal.vectors.TableReader;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.apache.spark.TaskContext;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.vectorized.ColumnarBatch;

/**
 * Cuts a window with no partition keys into pieces before its input is read, from the first rows of
 * some partitions. That saves a second shuffle. Where those rows mislead, a piece comes out too
 * large, and is split again like any hot bucket.
 */
final class Preview {
  /** Enough samples for pieces that are even within a few percent. */
  private static final int SAMPLES_PER_PIECE = 400;

  /** Bounds what a task reads. Behind a selective filter, the preview settles for fewer samples. */
  private static final int MAX_BATCHES = 64;

  private Preview() {}

  /**
   * Samples the input with at most one short task for each core, and chooses cuts from the samples.
   * Empty if they give no place to cut.
   */
  static Optional<Cuts> cuts(WindowJob job, RDD<Object> whole, PreviewInput source, int pieces) {
    RDD<Object> input = source.keyRead().map(keys -> TaskRdd.of(keys.plan())).orElse(whole);
    List<Expression> columns =
        source.keyRead().map(PreviewInput.KeyRead::columns).orElse(job.columns());
    int maps = input.getNumPartitions();
    int tasks = Math.min(maps, input.sparkContext().defaultParallelism());
    int samples = Math.max(16, SAMPLES_PER_PIECE * pieces / Math.max(1, tasks));
    List<byte[]> found =
        TaskRdd.collect(
            new TaskRdd<Object, byte[]>(
                input,
                byte[].class,
                (origin, rows, context) ->
                    List.of(sample(job, columns, samples, origin, rows, context)).iterator()),
            IntStream.range(0, tasks).map(task -> (int) ((long) task * maps / tasks)));
    // Files are compressed and may be filtered, so this is a rough count. It only sizes the halos.
    long rows =
        source.bytes()
            / Math.max(1, job.spec().columns().stream().mapToInt(ColumnType::width).sum());
    return Cuts.forTasks(job.spec(), found, new TreeMap<>(Map.of(0, pieces)), rows / pieces + 1);
  }

  private static Iterator<Object> firstBatches(Iterator<Object> input) {
    int[] batches = {0};
    return new Pull<>(
        () -> {
          Object item = batches[0] < MAX_BATCHES && input.hasNext() ? input.next() : null;
          batches[0] += item instanceof ColumnarBatch ? 1 : 0;
          return item;
        });
  }

  private static byte[] sample(
      WindowJob job,
      List<Expression> columns,
      int samples,
      int origin,
      Iterator<Object> input,
      TaskContext context) {
    try (TaskScope scope = job.open(context)) {
      StagingTable staging = new StagingTable(job.spec(), new Bucketing.ByKey(1), scope);
      new TableReader(
              columns, firstBatches(input), origin, staging.table(), staging.maxStringBytes())
          .fill();
      Table rows = staging.table().table();
      KeySample.Rate rate =
          new KeySample.Rate(
              samples + 1, rows.rows() / samples + 1, TaskSizes.SAMPLED_STRING_BYTES);
      KeySample sample = new KeySample(job.spec(), rate, origin, scope.memory());
      sample.add(rows, row -> 0);
      return sample.toPayload();
    }
  }
}
