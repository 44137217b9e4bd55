package io.gpuscan.spark.internal.parquet;

import io.gpuscan.spark.internal.config.TaskConf;
import io.gpuscan.spark.internal.resources.Metrics;
import io.gpuscan.spark.internal.shim.ParquetReaders;
import java.io.Serializable;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.execution.datasources.PartitionedFile;
import org.apache.spark.sql.execution.datasources.RecordReaderIterator;
import org.apache.spark.sql.execution.datasources.parquet.ParquetFileFormat;
import org.apache.spark.sql.types.StructType;
import scala.Function1;
import scala.collection.immutable.Map;

/**
 * Stands for the format of a scan that feeds a window. The scan stays Spark's, with its listing,
 * splits, pruning and handling of errors. Only the reading of each split goes through us.
 */
public final class EngineParquetFormat extends ParquetReaders {
  private static final long serialVersionUID = 1;

  /** Opens each split of a scan, in a task. */
  record Reader(
      Function1<PartitionedFile, scala.collection.Iterator<InternalRow>> sparks,
      int dataColumns,
      long tableBytes,
      TaskConf conf,
      Metrics metrics)
      implements Function1<PartitionedFile, scala.collection.Iterator<InternalRow>>, Serializable {
    /** Returns batches typed as rows, as Spark's own file formats do. */
    @Override
    @SuppressWarnings("unchecked")
    public scala.collection.Iterator<InternalRow> apply(PartitionedFile file) {
      scala.collection.Iterator<?> batches =
          new RecordReaderIterator<>(new FileReading(file, this));
      return (scala.collection.Iterator<InternalRow>) batches;
    }
  }

  private final long tableBytes;
  private final Metrics metrics;

  /**
   * @param tableBytes about how much a task decodes at once
   */
  public EngineParquetFormat(ParquetFileFormat original, long tableBytes, Metrics metrics) {
    super(original);
    this.tableBytes = tableBytes;
    this.metrics = metrics;
  }

  public Metrics metrics() {
    return metrics;
  }

  @Override
  protected Function1<PartitionedFile, scala.collection.Iterator<InternalRow>> around(
      Function1<PartitionedFile, scala.collection.Iterator<InternalRow>> sparks,
      StructType dataColumns,
      SparkSession session) {
    TaskConf conf = TaskConf.of(session.sessionState().conf(), session.sparkContext());
    return new Reader(sparks, dataColumns.size(), tableBytes, conf, metrics);
  }

  @Override
  public boolean supportBatch(SparkSession session, StructType schema) {
    return original().supportBatch(session, schema);
  }

  @Override
  public boolean isSplitable(SparkSession session, Map<String, String> options, Path path) {
    return original().isSplitable(session, options, path);
  }

  @Override
  public boolean equals(Object other) {
    return other instanceof EngineParquetFormat ours && original().equals(ours.original());
  }

  @Override
  public int hashCode() {
    return original().hashCode();
  }
}
