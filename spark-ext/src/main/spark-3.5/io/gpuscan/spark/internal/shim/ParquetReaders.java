package io.gpuscan.spark.internal.shim;

import org.apache.hadoop.conf.Configuration;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.execution.datasources.PartitionedFile;
import org.apache.spark.sql.execution.datasources.parquet.ParquetFileFormat;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.sources.Filter;
import org.apache.spark.sql.types.StructType;
import scala.Function1;
import scala.Option;
import scala.collection.Iterator;
import scala.collection.Seq;
import scala.collection.immutable.Map;

/** A format that wraps the readers of another, with the signatures of Scala 2.12. */
public abstract class ParquetReaders extends ParquetFileFormat {
  private static final long serialVersionUID = 1;

  private final ParquetFileFormat original;

  protected ParquetReaders(ParquetFileFormat original) {
    this.original = original;
  }

  public final ParquetFileFormat original() {
    return original;
  }

  protected abstract Function1<PartitionedFile, Iterator<InternalRow>> around(
      Function1<PartitionedFile, Iterator<InternalRow>> sparks,
      StructType dataColumns,
      SparkSession session);

  @Override
  public final Function1<PartitionedFile, Iterator<InternalRow>> buildReaderWithPartitionValues(
      SparkSession session,
      StructType all,
      StructType partitions,
      StructType read,
      Seq<Filter> filters,
      Map<String, String> options,
      Configuration hadoop) {
    return around(
        original.buildReaderWithPartitionValues(
            session, all, partitions, read, filters, options, hadoop),
        read,
        session);
  }

  /** Spark's generated code must not count on its own classes of vector. */
  @Override
  public final Option<Seq<String>> vectorTypes(
      StructType read, StructType partitions, SQLConf conf) {
    return Option.empty();
  }
}
