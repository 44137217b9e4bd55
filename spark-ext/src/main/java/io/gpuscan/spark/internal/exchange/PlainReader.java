package io.gpuscan.spark.internal.exchange;

import java.io.InputStream;
import org.apache.spark.Partition;
import org.apache.spark.ShuffleDependency;
import org.apache.spark.SparkEnv;
import org.apache.spark.TaskContext;
import org.apache.spark.serializer.SerializerManager;
import org.apache.spark.shuffle.BaseShuffleHandle;
import org.apache.spark.shuffle.BlockStoreShuffleReader;
import org.apache.spark.shuffle.sort.SortShuffleManager;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.execution.CoalescedPartitionSpec;
import org.apache.spark.sql.execution.PartialReducerPartitionSpec;
import org.apache.spark.sql.execution.ShufflePartitionSpec;
import org.apache.spark.sql.execution.ShuffledRowRDD;
import org.apache.spark.sql.execution.ShuffledRowRDDPartition;
import org.apache.spark.sql.execution.metric.SQLMetric;
import org.apache.spark.storage.BlockId;
import scala.Product2;
import scala.collection.Iterator;
import scala.collection.immutable.Map;

/**
 * Fetches what {@link PlainWriter} wrote with Spark's own reader, which checks chunks where it
 * would decompress. So a corrupt block is a fetch failure, and Spark recomputes it.
 */
final class PlainReader extends ShuffledRowRDD {
  private static final class Chunks extends SerializerManager {
    Chunks(SparkEnv env) {
      super(env.serializer(), env.conf());
    }

    @Override
    public InputStream wrapStream(BlockId block, InputStream bytes) {
      return new ChunkReader(bytes);
    }
  }

  PlainReader(
      ShuffleDependency<Object, InternalRow, InternalRow> shuffle, Map<String, SQLMetric> metrics) {
    super(shuffle, metrics, new ShufflePartitionSpec[0]);
  }

  @Override
  public Iterator<InternalRow> compute(Partition split, TaskContext context) {
    ShufflePartitionSpec task = ((ShuffledRowRDDPartition) split).spec();
    if (task instanceof PartialReducerPartitionSpec part) {
      int bucket = part.reducerIndex();
      return read(part.startMapIndex(), part.endMapIndex(), bucket, bucket + 1, context);
    }
    CoalescedPartitionSpec whole = (CoalescedPartitionSpec) task;
    return read(0, Integer.MAX_VALUE, whole.startReducerIndex(), whole.endReducerIndex(), context);
  }

  @SuppressWarnings("unchecked")
  private Iterator<InternalRow> read(
      int fromMap, int toMap, int fromBucket, int toBucket, TaskContext context) {
    SparkEnv env = SparkEnv.get();
    int id = dependency().shuffleId();
    return new BlockStoreShuffleReader<Object, InternalRow>(
            (BaseShuffleHandle<Object, ?, InternalRow>) dependency().shuffleHandle(),
            env.mapOutputTracker()
                .getMapSizesByExecutorId(id, fromMap, toMap, fromBucket, toBucket),
            context,
            context.taskMetrics().createTempShuffleReadMetrics(),
            new Chunks(env),
            env.blockManager(),
            env.mapOutputTracker(),
            SortShuffleManager.canUseBatchFetch(fromBucket, toBucket, context))
        .read()
        .map(Product2::_2);
  }
}
