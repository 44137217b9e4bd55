package io.gpuscan.spark.internal.exchange;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import io.gpuscan.spark.internal.config.TaskConf;
import io.gpuscan.spark.internal.payload.Payload;
import io.gpuscan.spark.internal.resources.Metrics;
import io.gpuscan.spark.internal.resources.TaskScope;
import io.gpuscan.spark.internal.shim.MapWriter;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.reflect.Method;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.util.Arrays;
import org.apache.spark.ShuffleDependency;
import org.apache.spark.SparkEnv;
import org.apache.spark.TaskContext;
import org.apache.spark.scheduler.MapStatus;
import org.apache.spark.scheduler.MapStatus$;
import org.apache.spark.shuffle.IndexShuffleBlockResolver;
import org.apache.spark.shuffle.ShuffleManager;
import org.apache.spark.shuffle.ShuffleWriteMetricsReporter;
import org.apache.spark.sql.catalyst.InternalRow;
import scala.Tuple2;
import scala.collection.Iterator;

/**
 * Writes a map task's shuffle file, compressed only where that pays. The file and its index are
 * where Spark's own writer would put them, so Spark serves, migrates and deletes them as usual.
 */
final class PlainWriter extends MapWriter {
  private static final long[] NO_CHECKSUMS = {};

  private final boolean mayCompress;
  private final TaskConf conf;
  private final Metrics metrics;

  PlainWriter(boolean mayCompress, TaskConf conf, Metrics metrics) {
    this.mayCompress = mayCompress;
    this.conf = conf;
    this.metrics = metrics;
  }

  @Override
  protected MapStatus writeRecords(
      Iterator<?> records, ShuffleDependency<?, ?, ?> shuffle, long mapId, TaskContext context) {
    ShuffleManager manager = SparkEnv.get().shuffleManager();
    ShuffleWriteMetricsReporter written = createMetricsReporter(context);
    // Ask for a writer and drop it: the manager cleans up only for tasks that have asked for one.
    manager.getWriter(shuffle.shuffleHandle(), mapId, context, written).stop(false);
    try (TaskScope scope = new TaskScope(context, conf, metrics)) {
      MapOutput output = new MapOutput(scope, shuffle.partitioner().numPartitions(), mayCompress);
      while (records.hasNext()) {
        Tuple2<?, ?> record = (Tuple2<?, ?>) records.next();
        output.add((Integer) record._1(), Payload.of((InternalRow) record._2()));
        written.incRecordsWritten(1);
      }
      long start = System.nanoTime();
      long[] lengths = commit(output, files(manager), shuffle.shuffleId(), mapId);
      written.incWriteTime(System.nanoTime() - start);
      written.incBytesWritten(Arrays.stream(lengths).sum());
      return status(lengths, mapId);
    } catch (IOException failure) {
      throw new UncheckedIOException("Cannot write a shuffle file: " + failure, failure);
    }
  }

  /** Spark's manager and Comet's both have this method. */
  private static IndexShuffleBlockResolver files(ShuffleManager manager) {
    try {
      return (IndexShuffleBlockResolver)
          manager.getClass().getMethod("shuffleBlockResolver").invoke(manager);
    } catch (ReflectiveOperationException failure) {
      throw new IllegalStateException("The shuffle manager did not give its files.", failure);
    }
  }

  private static long[] commit(
      MapOutput output, IndexShuffleBlockResolver files, int shuffleId, long mapId)
      throws IOException {
    File draft = files.createTempFile(files.getDataFile(shuffleId, mapId));
    try {
      long[] lengths;
      try (FileChannel file = FileChannel.open(draft.toPath(), CREATE, WRITE)) {
        lengths = output.writeTo(file);
      }
      files.writeMetadataFileAndCommit(shuffleId, mapId, lengths, NO_CHECKSUMS, draft);
      return lengths;
    } finally {
      Files.deleteIfExists(draft.toPath());
    }
  }

  /** From Spark 4.1, the factory also takes a checksum of the rows. Zero stands for none. */
  private static MapStatus status(long[] lengths, long mapId) {
    Method factory =
        Arrays.stream(MapStatus$.class.getMethods())
            .filter(method -> method.getName().equals("apply"))
            .findFirst()
            .orElseThrow();
    Object[] arguments = {SparkEnv.get().blockManager().shuffleServerId(), lengths, mapId, 0L};
    try {
      return (MapStatus)
          factory.invoke(MapStatus$.MODULE$, Arrays.copyOf(arguments, factory.getParameterCount()));
    } catch (ReflectiveOperationException failure) {
      throw new IllegalStateException("Spark did not accept a shuffle file's sizes.", failure);
    }
  }
}
