package io.gpuscan.spark.internal.parquet;

import io.gpuscan.arrow.EngineOutOfMemoryException;
import io.gpuscan.arrow.GpuScanException;
import io.gpuscan.spark.internal.config.EngineChoice;
import io.gpuscan.spark.internal.config.TaskConf;
import io.gpuscan.spark.internal.resources.Metric;
import io.gpuscan.spark.internal.resources.TaskScope;
import io.gpuscan.sql.internal.interop.Scala;
import java.io.Closeable;
import java.io.IOException;
import org.apache.hadoop.mapreduce.InputSplit;
import org.apache.hadoop.mapreduce.RecordReader;
import org.apache.hadoop.mapreduce.TaskAttemptContext;
import org.apache.spark.TaskContext;
import org.apache.spark.TaskKilledException;
import org.apache.spark.sql.execution.datasources.PartitionedFile;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.event.Level;

/**
 * Reads one split on the GPU for as long as that goes well, and the rest with Spark's reader.
 *
 * <p>No failure of ours may leave this class. Under {@code ignoreCorruptFiles}, Spark would take it
 * for a fault of the file, and drop the rows. If the file is at fault, Spark's reader finds that
 * too.
 */
final class FileReading extends RecordReader<Void, Object> {
  private static final Logger LOG = LoggerFactory.getLogger(FileReading.class);

  private final PartitionedFile file;
  private final EngineParquetFormat.Reader reader;
  private scala.collection.Iterator<?> sparks;
  private TaskScope scope;

  /** Null if Spark's reader has the file. */
  private DecodedBatches decoded;

  private long rowsGiven;
  private Object current;

  FileReading(PartitionedFile file, EngineParquetFormat.Reader reader) {
    this.file = file;
    this.reader = reader;
    sparks = reader.sparks().apply(file);
    try {
      start();
    } catch (RuntimeException failure) {
      decline(failure);
    }
  }

  private void start() {
    TaskConf conf = reader.conf();
    SparksReader spark = SparksReader.behind(sparks);
    FilePlan plan = FilePlan.of(spark, reader.dataColumns());
    if (conf.engine() == EngineChoice.AUTO && plan.bytesPerGroup() < conf.minGpuReadBytes()) {
      throw new Declined(Metric.SMALL_FILES, "Its row groups are too small to gain.");
    }
    // This comes last, since a query of small files should not pay for opening the GPU.
    scope = new TaskScope(TaskContext.get(), conf, reader.metrics());
    decoded = new DecodedBatches(plan, spark, Decoder.open(scope), reader.tableBytes());
  }

  @Override
  public boolean nextKeyValue() throws IOException {
    if (decoded != null) {
      try {
        return nextDecoded();
      } catch (TaskKilledException ended) {
        throw ended;
      } catch (Exception failure) {
        decline(failure);
        resumeWithSpark();
      }
    }
    current = sparks.hasNext() ? sparks.next() : null;
    return current != null;
  }

  private boolean nextDecoded() {
    ColumnarBatch batch =
        scope
            .guard()
            .run(
                () -> {
                  try {
                    return decoded.next();
                  } catch (IOException failure) {
                    throw Scala.<RuntimeException>raise(failure);
                  }
                });
    current = batch;
    if (batch == null) {
      reader.metrics().add(Metric.GPU_FILES, 1);
      return false;
    }
    rowsGiven += batch.numRows();
    return true;
  }

  private void decline(Exception cause) {
    Metric reason =
        cause instanceof Declined declined
            ? declined.reason()
            : cause instanceof EngineOutOfMemoryException
                ? Metric.FILES_OVER_BUDGET
                : Metric.FILES_NOT_DECODED;
    reader.metrics().add(reason, 1);
    LOG.atLevel(reason == Metric.FILES_NOT_DECODED ? Level.INFO : Level.DEBUG)
        .log(
            "Spark's reader takes {} from row {}: {}",
            file.urlEncodedPath(),
            rowsGiven,
            cause.toString());
    decoded = null;
    release();
  }

  /**
   * Reopens the file, which a failed read may have left in any state, and skips the rows already
   * given.
   */
  private void resumeWithSpark() throws IOException {
    closeSparks();
    sparks = reader.sparks().apply(file);
    long passed = 0;
    while (passed < rowsGiven && sparks.hasNext()) {
      TaskContext.get().killTaskIfInterrupted();
      passed += ((ColumnarBatch) sparks.next()).numRows();
    }
    if (passed != rowsGiven) {
      throw new IOException(file.urlEncodedPath() + " changed while it was being read.");
    }
  }

  /**
   * Frees our memory. After a fatal GPU error that fails too, but it is only logged, since the
   * window's next call to the GPU reports the error.
   */
  private void release() {
    try {
      if (scope != null) {
        scope.guard().closeScopes();
      }
    } catch (GpuScanException failure) {
      LOG.warn("The GPU failed while it was reading {}.", file.urlEncodedPath(), failure);
    }
  }

  private void closeSparks() throws IOException {
    if (sparks instanceof Closeable open) {
      open.close();
    }
  }

  @Override
  public void close() throws IOException {
    try {
      release();
    } finally {
      closeSparks();
    }
  }

  @Override
  public Object getCurrentValue() {
    return current;
  }

  @Override
  public void initialize(InputSplit split, TaskAttemptContext context) {}

  @Override
  public Void getCurrentKey() {
    return null;
  }

  @Override
  public float getProgress() {
    return 0;
  }
}
