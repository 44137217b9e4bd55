package io.gpuscan.spark.internal.interop;

import io.gpuscan.sql.internal.interop.Scala;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.HashPartitioner;
import org.apache.spark.MapOutputStatistics;
import org.apache.spark.ShuffleDependency;
import org.apache.spark.SimpleFutureAction;
import org.apache.spark.SparkContext;
import org.apache.spark.SparkException;
import org.apache.spark.rdd.RDD;
import org.apache.spark.rdd.ShuffledRDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.execution.CoalescedPartitionSpec;
import org.apache.spark.sql.execution.PartialReducerPartitionSpec;
import org.apache.spark.sql.execution.ShufflePartitionSpec;
import org.apache.spark.sql.execution.ShuffledRowRDD;
import org.apache.spark.sql.execution.UnsafeRowSerializer;
import org.apache.spark.sql.execution.metric.SQLShuffleReadMetricsReporter;
import org.apache.spark.util.ThreadUtils;
import scala.Tuple2;
import scala.concurrent.duration.Duration;

/** One of Spark's own shuffles, of rows that are already assigned to buckets. */
public final class RowShuffle {
  private static final int MAX_EMPTY_BUCKETS = 1000;

  private final SparkContext context;
  private final int buckets;
  private final ShuffleDependency<Object, InternalRow, InternalRow> dependency;

  @SuppressWarnings("unchecked")
  public RowShuffle(RDD<Tuple2<Object, InternalRow>> rowsByBucket, int buckets) {
    this.buckets = buckets;
    context = rowsByBucket.sparkContext();
    // Up to this many partitions, Spark writes a file for each and then copies them into one. With
    // more it writes once, so the buckets are followed by empty ones.
    int copied = context.getConf().getInt("spark.shuffle.sort.bypassMergeThreshold", 200);
    int partitions = copied < MAX_EMPTY_BUCKETS ? Math.max(buckets, copied + 1) : buckets;
    ShuffledRDD<Object, InternalRow, InternalRow> shuffled =
        new ShuffledRDD<>(
            rowsByBucket,
            new HashPartitioner(partitions),
            Scala.anyTag(),
            Scala.anyTag(),
            Scala.anyTag());
    shuffled.setSerializer(new UnsafeRowSerializer(1, null));
    dependency =
        (ShuffleDependency<Object, InternalRow, InternalRow>) shuffled.dependencies().head();
  }

  /** A task that reads a range of buckets. */
  public static ShufflePartitionSpec buckets(int from, int to) {
    return new CoalescedPartitionSpec(from, to, Scala.none());
  }

  /** A task that reads one bucket from a range of map tasks. */
  public static ShufflePartitionSpec partOfBucket(int bucket, int fromMap, int toMap) {
    return new PartialReducerPartitionSpec(bucket, fromMap, toMap, 0);
  }

  public SparkContext context() {
    return context;
  }

  /** Runs the map stage, and waits for it. */
  public void write() {
    if (dependency.rdd().getNumPartitions() == 0) {
      return;
    }
    SimpleFutureAction<MapOutputStatistics> stage = context.submitMapStage(dependency);
    try {
      ThreadUtils.awaitReady(stage, Duration.Inf());
      stage.value().get().get();
    } catch (SparkException failure) {
      throw Scala.<RuntimeException>raise(failure);
    } finally {
      if (!stage.isCompleted()) {
        stage.cancel();
      }
    }
  }

  public RDD<InternalRow> read(List<ShufflePartitionSpec> tasks) {
    return new ShuffledRowRDD(
        dependency,
        SQLShuffleReadMetricsReporter.createShuffleReadMetrics(context),
        tasks.toArray(ShufflePartitionSpec[]::new));
  }

  /** One task for each bucket. */
  public RDD<InternalRow> readEach() {
    return readEach(0, buckets);
  }

  /** One task for each of a range of buckets. */
  public RDD<InternalRow> readEach(int from, int to) {
    return read(IntStream.range(from, to).mapToObj(b -> buckets(b, b + 1)).toList());
  }
}
