package io.gpuscan.spark.internal.exchange;

import io.gpuscan.arrow.internal.pack.Packed;
import io.gpuscan.spark.internal.config.TaskConf;
import io.gpuscan.spark.internal.interop.Jobs;
import io.gpuscan.spark.internal.interop.Pull;
import io.gpuscan.spark.internal.payload.Payload;
import io.gpuscan.spark.internal.resources.Metric;
import io.gpuscan.spark.internal.resources.Metrics;
import io.gpuscan.sql.internal.interop.Scala;
import java.io.Serializable;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import org.apache.spark.HashPartitioner;
import org.apache.spark.MapOutputStatistics;
import org.apache.spark.MapOutputTrackerMaster;
import org.apache.spark.ShuffleDependency;
import org.apache.spark.SparkConf;
import org.apache.spark.SparkContext;
import org.apache.spark.SparkEnv;
import org.apache.spark.TaskContext;
import org.apache.spark.rdd.RDD;
import org.apache.spark.scheduler.MapStatus;
import org.apache.spark.shuffle.ShuffleWriteProcessor;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.execution.CoalescedPartitionSpec;
import org.apache.spark.sql.execution.PartialReducerPartitionSpec;
import org.apache.spark.sql.execution.ShufflePartitionSpec;
import org.apache.spark.sql.execution.ShuffledRowRDD;
import org.apache.spark.sql.execution.ShuffledRowRDDPartition;
import org.apache.spark.sql.execution.UnsafeRowSerializer;
import org.apache.spark.sql.execution.metric.SQLShuffleReadMetricsReporter;
import scala.Tuple2;

/** A shuffle of payloads that are already assigned to buckets. */
public final class RowShuffle implements Serializable {
  private static final int MAX_EMPTY_BUCKETS = 1000;

  /** It has no partitions. Tasks use it to read any part of the shuffle. */
  private final ShuffledRowRDD reader;

  /** What one task reads of a shuffle: a range of buckets, or one bucket from a range of maps. */
  public record Read(RowShuffle shuffle, ShufflePartitionSpec part) implements Serializable {
    Iterator<Payload> open(TaskContext context) {
      return Pull.map(
          Scala.toJava(shuffle.reader.compute(new ShuffledRowRDDPartition(0, part), context)),
          Payload::of);
    }
  }

  public RowShuffle(
      RDD<Tuple2<Object, InternalRow>> rowsByBucket,
      int buckets,
      boolean hasText,
      TaskConf conf,
      Metrics metrics) {
    SparkContext context = rowsByBucket.sparkContext();
    boolean plain = PlainShuffle.isUsable(context);
    boolean mayCompress = hasText && context.conf().getBoolean("spark.shuffle.compress", true);
    ShuffleDependency<Object, InternalRow, InternalRow> dependency =
        new ShuffleDependency<>(
            rowsByBucket,
            new HashPartitioner(plain ? buckets : padded(buckets, context.conf())),
            plain ? PlainShuffle.Parts.serializer() : new UnsafeRowSerializer(1, null),
            Scala.none(),
            Scala.none(),
            false,
            plain
                ? PlainShuffle.Parts.writer(mayCompress, conf, metrics)
                : new ShuffleWriteProcessor(),
            Scala.anyTag(),
            Scala.anyTag(),
            Scala.anyTag());
    var readMetrics = SQLShuffleReadMetricsReporter.createShuffleReadMetrics(context);
    reader =
        plain
            ? PlainShuffle.Parts.reader(dependency, readMetrics)
            : new ShuffledRowRDD(dependency, readMetrics, new ShufflePartitionSpec[0]);
  }

  /**
   * The payloads as shuffle records. Their memory is reused, which is safe because Spark's writers
   * copy a record at once. Another shuffle manager might keep it, and so gets a copy.
   */
  public static Iterator<Tuple2<Object, InternalRow>> records(
      Iterator<List<Packed>> tables, Metrics metrics) {
    boolean copies = PlainShuffle.isSparksManager();
    return Pull.map(
        Pull.flatMap(tables, List::iterator),
        packed -> {
          Payload payload = Payload.of(packed);
          metrics.add(Metric.SHUFFLE_BYTES, payload.size());
          return new Tuple2<>(
              packed.bucket(), (copies ? payload : Payload.of(payload.toBytes())).asRow());
        });
  }

  /**
   * With few partitions, Spark writes a file for each and then copies them all into one. With more
   * it writes only once, so we add empty partitions to pass that threshold.
   */
  private static int padded(int buckets, SparkConf conf) {
    int copied = conf.getInt("spark.shuffle.sort.bypassMergeThreshold", 200);
    return copied < MAX_EMPTY_BUCKETS ? Math.max(buckets, copied + 1) : buckets;
  }

  public Read buckets(int from, int to) {
    return new Read(this, new CoalescedPartitionSpec(from, to, Scala.none()));
  }

  public Read partOfBucket(int bucket, int fromMap, int toMap) {
    return new Read(this, new PartialReducerPartitionSpec(bucket, fromMap, toMap, 0));
  }

  public int id() {
    return dependency().shuffleId();
  }

  public int maps() {
    return dependency().rdd().getNumPartitions();
  }

  /**
   * About how many bytes each map task wrote to one bucket. An output that has been lost counts as
   * an average one. Spark computes it again when a task needs it.
   */
  public long[] bytesByMap(int bucket) {
    MapOutputTrackerMaster tracker = (MapOutputTrackerMaster) SparkEnv.get().mapOutputTracker();
    List<MapStatus> outputs =
        tracker.shuffleStatuses().apply(id()).withMapStatuses(all -> Arrays.asList(all.clone()));
    double average =
        outputs.stream()
            .filter(Objects::nonNull)
            .mapToLong(output -> output.getSizeForBlock(bucket))
            .average()
            .orElse(1);
    return outputs.stream()
        .mapToLong(output -> output == null ? (long) average : output.getSizeForBlock(bucket))
        .toArray();
  }

  /** Runs the map stage, waits for it, and returns the bytes written. */
  public long write() {
    if (maps() == 0) {
      return 0;
    }
    MapOutputStatistics written = Jobs.await(reader.sparkContext().submitMapStage(dependency()));
    return Arrays.stream(written.bytesByPartitionId()).sum();
  }

  ShuffleDependency<Object, InternalRow, InternalRow> dependency() {
    return reader.dependency();
  }
}
