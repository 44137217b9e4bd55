package io.gpuscan.spark.internal.parquet;

import io.gpuscan.arrow.internal.column.ColumnType;
import io.gpuscan.spark.internal.resources.Metric;
import io.gpuscan.spark.internal.vectors.BatchVector;
import io.gpuscan.spark.internal.vectors.DecodedTable;
import io.gpuscan.spark.internal.vectors.DecodedVector;
import java.io.IOException;
import java.util.Arrays;
import java.util.Iterator;
import java.util.Optional;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarBatch;

/**
 * Decodes a file on an engine, and gives the very batches that Spark's reader would give. Their
 * columns stay on the engine until something reads them.
 */
final class DecodedBatches {
  /** A guess, until the first table shows how long the strings are. */
  private static final int STRING_BYTES = 16;

  /** Spark's vectors take the text of a batch in one array. */
  private static final long MAX_TEXT_BYTES = 256 << 20;

  private final FilePlan plan;
  private final SparksReader spark;
  private final Decoder decoder;
  private final long tableBytes;
  private final Iterator<FilePlan.Group> groups;
  private final BatchVector[] copies;
  private double rowBytes;

  private RowGroup group;
  private RowGroup.Part part;
  private int nextInPart;
  private DecodedTable table;
  private int nextInTable;

  /**
   * @param tableBytes about how much to decode at once
   */
  DecodedBatches(FilePlan plan, SparksReader spark, Decoder decoder, long tableBytes) {
    this.plan = plan;
    this.spark = spark;
    this.decoder = decoder;
    this.tableBytes = Math.min(tableBytes, decoder.scope().conf().taskBytes() / 8);
    groups = plan.groups().iterator();
    copies =
        BatchVector.of(
            plan.positions().stream().map(at -> spark.batch().column(at).dataType()).toList(),
            this);
    rowBytes =
        fixedRowBytes()
            + STRING_BYTES
                * plan.formats().stream()
                    .filter(format -> format.type() == ColumnType.BYTES)
                    .count();
  }

  /** The next batch, or null at the end. Calling this invalidates the previous batch. */
  ColumnarBatch next() throws IOException {
    if ((table == null || nextInTable == table.rows()) && !nextTable()) {
      return null;
    }
    int rows = Math.min(spark.batchRows(), table.rows() - nextInTable);
    ColumnVector[] vectors = new ColumnVector[spark.batch().numCols()];
    Arrays.setAll(vectors, spark.batch()::column);
    for (int column = 0; column < copies.length; column++) {
      vectors[plan.positions().get(column)] =
          new DecodedVector(table, column, nextInTable, rows, copies[column]);
    }
    nextInTable += rows;
    return new ColumnarBatch(vectors, rows);
  }

  private boolean nextTable() throws IOException {
    if (table != null) {
      table.close();
      table = null;
    }
    if ((part == null || nextInPart == part.rows()) && !nextPart()) {
      return false;
    }
    table = decode();
    nextInTable = 0;
    nextInPart += table.rows();
    rowBytes = (double) table.bytes() / table.rows();
    decoder.metrics().add(Metric.DECODED_ROWS, table.rows());
    return true;
  }

  /**
   * Decodes the next of several equal tables of this part. A dictionary may expand to far more text
   * than was estimated, so it halves the table until it fits.
   */
  private DecodedTable decode() {
    long room = decoder.freeBytes();
    int left = part.rows() - nextInPart;
    double tables = Math.ceil(left * rowBytes / Math.max(1, Math.min(tableBytes, room / 2)));
    int batches = (int) Math.ceil(left / tables / spark.batchRows());
    for (; batches > 0; batches /= 2) {
      int rows = (int) Math.min(left, (long) batches * spark.batchRows());
      long forText = Math.min(MAX_TEXT_BYTES, room - rows * fixedRowBytes());
      long limit = batches > 1 ? Math.min(forText, 2 * tableBytes) : forText;
      Optional<DecodedTable> decoded =
          limit < 0 ? Optional.empty() : decoder.decode(part.pages(), nextInPart, rows, limit);
      if (decoded.isPresent()) {
        return decoded.get();
      }
    }
    throw new Declined(Metric.FILES_OVER_BUDGET, "One batch is too large when it is decoded.");
  }

  private long fixedRowBytes() {
    return plan.formats().stream().mapToLong(format -> format.type().width() + 1).sum();
  }

  private boolean nextPart() throws IOException {
    if (part != null) {
      part.pages().close();
      part = null;
    }
    if (group == null) {
      if (!groups.hasNext()) {
        return false;
      }
      group = new RowGroup(groups.next(), plan.formats(), spark, decoder);
    }
    part = group.next();
    nextInPart = 0;
    if (!group.hasMore()) {
      group.close();
      group = null;
    }
    return true;
  }
}
