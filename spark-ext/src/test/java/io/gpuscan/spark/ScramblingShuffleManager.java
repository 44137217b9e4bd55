package io.gpuscan.spark;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.apache.spark.SparkConf;
import org.apache.spark.TaskContext;
import org.apache.spark.shuffle.ShuffleHandle;
import org.apache.spark.shuffle.ShuffleReadMetricsReporter;
import org.apache.spark.shuffle.ShuffleReader;
import org.apache.spark.shuffle.sort.SortShuffleManager;
import org.apache.spark.sql.catalyst.InternalRow;
import scala.Product2;
import scala.Tuple2;

/**
 * Delivers the records of every read in a new random order. On a cluster the blocks of different
 * map tasks arrive in any order, and a remote shuffle service may also reorder those of one.
 */
public final class ScramblingShuffleManager extends SortShuffleManager {
  public ScramblingShuffleManager(SparkConf conf) {
    super(conf);
  }

  static SparkConf configure(SparkConf conf) {
    return conf.set("spark.shuffle.manager", ScramblingShuffleManager.class.getName());
  }

  @Override
  public <K, C> ShuffleReader<K, C> getReader(
      ShuffleHandle handle,
      int fromMap,
      int toMap,
      int fromPartition,
      int toPartition,
      TaskContext context,
      ShuffleReadMetricsReporter metrics) {
    ShuffleReader<K, C> reader =
        super.getReader(handle, fromMap, toMap, fromPartition, toPartition, context, metrics);
    return () -> {
      List<Product2<K, C>> records = new ArrayList<>();
      for (scala.collection.Iterator<Product2<K, C>> read = reader.read(); read.hasNext(); ) {
        records.add(copy(read.next()));
      }
      Collections.shuffle(records);
      return scala.collection.Iterator$.MODULE$.tabulate(
          records.size(), index -> records.get((Integer) index));
    };
  }

  /** Spark's reader uses one row and one pair for all its records. */
  @SuppressWarnings("unchecked")
  private static <K, C> Product2<K, C> copy(Product2<K, C> record) {
    return new Tuple2<>(
        record._1(), record._2() instanceof InternalRow row ? (C) row.copy() : record._2());
  }
}
