package io.gpuscan.spark.internal.exchange;

import io.gpuscan.spark.internal.config.TaskConf;
import io.gpuscan.spark.internal.interop.Comet;
import io.gpuscan.spark.internal.resources.Metrics;
import io.gpuscan.spark.internal.shim.MapWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.ShuffleDependency;
import org.apache.spark.SparkConf;
import org.apache.spark.SparkContext;
import org.apache.spark.SparkEnv;
import org.apache.spark.serializer.Serializer;
import org.apache.spark.shuffle.ShuffleWriteProcessor;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.execution.ShuffledRowRDD;
import org.apache.spark.sql.execution.metric.SQLMetric;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The entry point to our own shuffle writer and reader. They call classes that are private to
 * Spark, and that vendors change, so they are not loaded until {@link #isUsable} has found them
 * all.
 */
final class PlainShuffle {
  private static final Logger LOG = LoggerFactory.getLogger(PlainShuffle.class);
  private static final String SPARK = "org.apache.spark.";
  private static final String MANAGER = SPARK + "shuffle.sort.SortShuffleManager";

  /**
   * What we need of Spark. Each entry has a class, a method or {@code new}, the result type and the
   * parameter types.
   */
  private static final List<String> MEMBERS =
      List.of(
          "shuffle.ShuffleWriteProcessor write MapStatus " + MapWriter.PARAMETERS,
          "shuffle.ShuffleWriteProcessor createMetricsReporter ShuffleWriteMetricsReporter TaskContext",
          "shuffle.ShuffleManager getWriter ShuffleWriter ShuffleHandle long TaskContext ShuffleWriteMetricsReporter",
          "shuffle.sort.SortShuffleManager shuffleBlockResolver IndexShuffleBlockResolver",
          "shuffle.sort.SortShuffleManager canUseBatchFetch boolean int int TaskContext",
          "shuffle.ShuffleWriter stop Option boolean",
          "shuffle.IndexShuffleBlockResolver getDataFile File int long",
          "shuffle.IndexShuffleBlockResolver createTempFile File File",
          "shuffle.IndexShuffleBlockResolver writeMetadataFileAndCommit void int long long[] long[] File",
          "shuffle.BlockStoreShuffleReader new void BaseShuffleHandle Iterator TaskContext ShuffleReadMetricsReporter SerializerManager BlockManager MapOutputTracker boolean",
          "serializer.SerializerManager new void Serializer SparkConf",
          "serializer.SerializerManager wrapStream InputStream BlockId InputStream",
          "io.CompressionCodec$ createCodec CompressionCodec SparkConf",
          "MapOutputTracker getMapSizesByExecutorId Iterator int int int int int",
          "storage.BlockManager shuffleServerId BlockManagerId");

  /** The factory of a map task's status. From Spark 4.1 it also takes a checksum. */
  private static final List<String> STATUS_FACTORIES =
      List.of(
          "scheduler.MapStatus$ apply MapStatus BlockManagerId long[] long",
          "scheduler.MapStatus$ apply MapStatus BlockManagerId long[] long long");

  private static final boolean LINKS = links(PlainShuffle.class.getClassLoader());

  private PlainShuffle() {}

  /**
   * Whether Spark has all that we need, and the application asks for nothing that {@link
   * PlainWriter} would ignore.
   */
  static boolean isUsable(SparkContext context) {
    SparkConf conf = context.conf();
    return isSparksManager()
        && !conf.contains("spark.shuffle.sort.io.plugin.class")
        && !conf.getBoolean("spark.io.encryption.enabled", false)
        && !conf.getBoolean("spark.shuffle.push.enabled", false)
        // Spark's default is true, so this counts only if the application has set it.
        && !conf.getBoolean("spark.shuffle.compress", false)
        && LINKS;
  }

  /** Whether Spark's own writers and files serve our shuffles. */
  static boolean isSparksManager() {
    String manager = SparkEnv.get().shuffleManager().getClass().getName();
    return manager.equals(MANAGER) || manager.equals(Comet.SHUFFLE_MANAGER);
  }

  static boolean links(ClassLoader loader) {
    List<String> missing = new ArrayList<>(MEMBERS);
    missing.removeIf(member -> exists(member, loader));
    if (STATUS_FACTORIES.stream().noneMatch(member -> exists(member, loader))) {
      missing.add(STATUS_FACTORIES.get(0));
    }
    if (!missing.isEmpty()) {
      LOG.warn("Using Spark's own shuffle writer, as this Spark lacks {}.", missing);
    }
    return missing.isEmpty();
  }

  private static boolean exists(String member, ClassLoader loader) {
    String[] parts = member.split(" ", 2);
    try {
      Class<?> type = Class.forName(SPARK + parts[0], false, loader);
      return Stream.concat(
              Stream.of(type.getConstructors()).map(found -> describe("new", void.class, found)),
              Stream.of(type.getMethods())
                  .map(found -> describe(found.getName(), found.getReturnType(), found)))
          .anyMatch(parts[1]::equals);
    } catch (ClassNotFoundException | LinkageError absent) {
      return false;
    }
  }

  private static String describe(
      String name, Class<?> result, java.lang.reflect.Executable member) {
    return Stream.concat(Stream.of(result), Stream.of(member.getParameterTypes()))
        .map(Class::getSimpleName)
        .collect(Collectors.joining(" ", name + " ", ""));
  }

  /**
   * A class of its own, so that the JVM can verify our callers without loading Spark's private
   * classes.
   */
  static final class Parts {
    private Parts() {}

    static ShuffleWriteProcessor writer(boolean mayCompress, TaskConf conf, Metrics metrics) {
      return new PlainWriter(mayCompress, conf, metrics);
    }

    static Serializer serializer() {
      return new PlainSerializer();
    }

    static ShuffledRowRDD reader(
        ShuffleDependency<Object, InternalRow, InternalRow> shuffle,
        scala.collection.immutable.Map<String, SQLMetric> metrics) {
      return new PlainReader(shuffle, metrics);
    }
  }
}
