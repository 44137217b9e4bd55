package io.gpuscan.spark.internal.parquet;

import io.gpuscan.spark.internal.resources.Metric;
import org.apache.commons.lang3.reflect.FieldUtils;
import org.apache.parquet.ParquetReadOptions;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.io.SeekableInputStream;
import org.apache.parquet.schema.MessageType;
import org.apache.spark.sql.execution.datasources.RecordReaderIterator;
import org.apache.spark.sql.execution.datasources.parquet.VectorizedParquetRecordReader;
import org.apache.spark.sql.vectorized.ColumnarBatch;

/**
 * What Spark's own reader knows of a file that it has opened but not begun to read. By then it has
 * read the footer, matched the columns and dropped the row groups that a filter rules out. So none
 * of that is done twice, and the two readers cannot disagree on it.
 *
 * <p>Spark keeps these things private, so they come by reflection.
 *
 * @param requested the file's own type of each column that is read. It has a stand-in for a column
 *     that the file lacks.
 * @param batch Spark's vectors, of which those for missing columns and partition values are filled
 * @param rebasesDates whether old dates are not to be taken as they are, and likewise for INT96
 */
record SparksReader(
    ParquetFileReader file,
    SeekableInputStream input,
    ParquetReadOptions options,
    MessageType requested,
    ColumnarBatch batch,
    int batchRows,
    boolean rebasesDates,
    boolean rebasesInt96,
    boolean shiftsInt96) {

  /** Declines any other reader, such as Delta Lake's for a file with deleted rows. */
  static SparksReader behind(Object batches) {
    if (!(batches instanceof RecordReaderIterator<?>)
        || !(field(batches, "rowReader") instanceof VectorizedParquetRecordReader reader)
        || reader.getClass() != VectorizedParquetRecordReader.class
        || field(reader, "rowIndexGenerator") != null) {
      throw new Declined(Metric.FILES_OF_OTHER_FORMATS, "It is not read as plain batches.");
    }
    ParquetFileReader file = (ParquetFileReader) field(field(reader, "reader"), "reader");
    return new SparksReader(
        file,
        (SeekableInputStream) field(file, "f"),
        (ParquetReadOptions) field(file, "options"),
        (MessageType) field(reader, "requestedSchema"),
        reader.resultBatch(),
        (Integer) field(reader, "capacity"),
        !"CORRECTED".equals(field(reader, "datetimeRebaseMode")),
        !"CORRECTED".equals(field(reader, "int96RebaseMode")),
        field(reader, "convertTz") != null);
  }

  private static Object field(Object owner, String name) {
    try {
      return FieldUtils.readField(owner, name, true);
    } catch (IllegalAccessException | IllegalArgumentException changed) {
      throw new Declined(Metric.FILES_OF_OTHER_FORMATS, "Spark's reader has changed: " + changed);
    }
  }
}
