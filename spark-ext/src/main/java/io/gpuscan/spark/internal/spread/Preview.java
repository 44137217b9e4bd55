package io.gpuscan.spark.internal.spread;

import io.gpuscan.arrow.internal.column.ColumnType;
import io.gpuscan.arrow.internal.column.Table;
import io.gpuscan.arrow.internal.column.TableBuilder;
import io.gpuscan.spark.internal.exec.WindowJob;
import io.gpuscan.spark.internal.interop.Pull;
import io.gpuscan.spark.internal.interop.TaskRdd;
import io.gpuscan.spark.internal.mapper.Bucketing;
import io.gpuscan.spark.internal.mapper.StagingTable;
import io.gpuscan.spark.internal.partition.Cuts;
import io.gpuscan.spark.internal.partition.Drift;
import io.gpuscan.spark.internal.partition.KeySample;
import io.gpuscan.spark.internal.resources.TaskScope;
import io.gpuscan.spark.internal.spread.PreviewInput.KeyRead;
import io.gpuscan.spark.internal.vectors.TableReader;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.spark.TaskContext;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.vectorized.ColumnarBatch;

/**
 * Cuts a window with no partition keys into pieces before its input is shuffled, which saves a
 * second shuffle. It samples the first rows of some partitions. If the keys {@linkplain Drift
 * drift}, it then samples the key columns of the whole input. Where a sample still misleads, a
 * piece comes out too large, and is split again like any hot bucket.
 */
final class Preview {
  /** Enough samples for pieces that are even within a few percent. */
  private static final int SAMPLES_PER_PIECE = 400;

  /** Bounds what a task reads. Behind a selective filter, the preview settles for fewer samples. */
  private static final int MAX_BATCHES = 64;

  /**
   * A quarter of a full batch. Emptier batches come from a selective filter or from tiny files, and
   * then reading all the keys twice would cost more than shuffling the rows twice.
   */
  private static final int MIN_ROWS_PER_BATCH = 1024;

  /** A sample of a partition's first rows, with the size of each batch that they came in. */
  private record FirstRows(byte[] sample, List<Integer> batchRows) implements Serializable {}

  private Preview() {}

  /** Empty if the samples give no place to cut. */
  static Optional<Cuts> cuts(
      WindowJob job,
      RDD<Object> whole,
      PreviewInput source,
      int pieces,
      TaskSizes.Targets targets) {
    RDD<Object> input = source.keyRead().map(keys -> TaskRdd.of(keys.firstRows())).orElse(whole);
    List<Expression> columns = source.keyRead().map(KeyRead::columns).orElse(job.columns());
    List<FirstRows> first = sampleFirstRows(job, input, columns, pieces);
    List<byte[]> samples = first.stream().map(FirstRows::sample).toList();
    Optional<SparkPlan> allKeys = source.keyRead().flatMap(KeyRead::allRows);
    if (allKeys.isPresent()
        && rowsPerBatch(first) >= MIN_ROWS_PER_BATCH
        && Drift.isIn(job.spec(), samples)) {
      samples = sampleAllRows(job, allKeys.get().executeColumnar(), columns, targets);
    }
    // Files are compressed and may be filtered, so this is a rough count. It only sizes the halos.
    long rows =
        source.bytes()
            / Math.max(1, job.spec().columns().stream().mapToInt(ColumnType::width).sum());
    return Cuts.forTasks(job.spec(), samples, new TreeMap<>(Map.of(0, pieces)), rows / pieces + 1);
  }

  private static double rowsPerBatch(List<FirstRows> partitions) {
    return partitions.stream()
        .flatMap(first -> first.batchRows.stream())
        .collect(Collectors.averagingInt(rows -> rows));
  }

  /** Runs at most one short task for each core. */
  private static List<FirstRows> sampleFirstRows(
      WindowJob job, RDD<Object> input, List<Expression> columns, int pieces) {
    int maps = input.getNumPartitions();
    int tasks = Math.min(maps, input.sparkContext().defaultParallelism());
    int samples = Math.max(16, SAMPLES_PER_PIECE * pieces / Math.max(1, tasks));
    return TaskRdd.collect(
        new TaskRdd<Object, FirstRows>(
            input,
            FirstRows.class,
            (origin, rows, context) ->
                List.of(firstRows(job, columns, samples, origin, rows, context)).iterator()),
        IntStream.range(0, tasks).map(task -> (int) ((long) task * maps / tasks)));
  }

  private static FirstRows firstRows(
      WindowJob job,
      List<Expression> columns,
      int samples,
      int origin,
      Iterator<Object> input,
      TaskContext context) {
    List<Integer> batchRows = new ArrayList<>();
    Iterator<Object> first =
        new Pull<>(
            () -> {
              Object item = batchRows.size() < MAX_BATCHES && input.hasNext() ? input.next() : null;
              if (item instanceof ColumnarBatch batch) {
                batchRows.add(batch.numRows());
              }
              return item;
            });
    try (TaskScope scope = job.open(context)) {
      StagingTable staging = new StagingTable(job.spec(), new Bucketing.ByKey(1), scope);
      new TableReader(columns, first, origin, staging.table(), staging.maxStringBytes()).fill();
      Table rows = staging.table().table();
      KeySample.Rate rate =
          new KeySample.Rate(
              samples + 1, rows.rows() / samples + 1, TaskSizes.SAMPLED_STRING_BYTES);
      KeySample sample = new KeySample(job.spec(), rate, origin, scope.memory());
      sample.add(rows, row -> 0);
      return new FirstRows(sample.toPayload(), batchRows);
    }
  }

  /** Samples at the rate that the map stage would. */
  private static List<byte[]> sampleAllRows(
      WindowJob job,
      RDD<ColumnarBatch> input,
      List<Expression> columns,
      TaskSizes.Targets targets) {
    KeySample.Rate rate = targets.sampleRate(job.spec().rowBytes());
    int every = targets.sampledEvery();
    return TaskRdd.collect(
        new TaskRdd<ColumnarBatch, byte[]>(
            input,
            byte[].class,
            (origin, batches, context) ->
                List.of(allRows(job, columns, rate, origin, batches, context)).iterator()),
        IntStream.range(0, input.getNumPartitions()).filter(map -> map % every == 0));
  }

  private static byte[] allRows(
      WindowJob job,
      List<Expression> columns,
      KeySample.Rate rate,
      int origin,
      Iterator<ColumnarBatch> batches,
      TaskContext context) {
    try (TaskScope scope = job.open(context)) {
      StagingTable staging = new StagingTable(job.spec(), new Bucketing.ByKey(1), scope);
      TableBuilder table = staging.table();
      KeySample sample = new KeySample(job.spec(), rate, origin, scope.memory());
      Iterator<InternalRow> wanted = Pull.flatMap(batches, batch -> wantedRows(sample, batch));
      TableReader reader =
          new TableReader(columns, wanted, origin, table, staging.maxStringBytes());
      while (reader.fill()) {
        sample.addWanted(table.table(), row -> 0);
        staging.clearSmall();
      }
      return sample.toPayload();
    }
  }

  private static Iterator<InternalRow> wantedRows(KeySample sample, ColumnarBatch batch) {
    long[] rows = sample.wantedOf(batch.numRows()).rows().orElseThrow();
    return Pull.map(Arrays.stream(rows).iterator(), row -> batch.getRow(row.intValue()));
  }
}
