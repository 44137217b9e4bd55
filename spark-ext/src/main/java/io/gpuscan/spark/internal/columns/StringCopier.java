package io.gpuscan.spark.internal.columns;

import io.gpuscan.arrow.internal.column.Column;
import io.gpuscan.arrow.internal.column.TableBuilder;
import org.apache.spark.sql.execution.vectorized.OffHeapColumnVector;
import org.apache.spark.sql.execution.vectorized.OnHeapColumnVector;
import org.apache.spark.sql.execution.vectorized.WritableColumnVector;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.unsafe.Platform;

/**
 * Copies strings from a vector of Spark's or Comet's into a column, with no object for each row. It
 * takes two steps, because the lengths decide how many rows fit.
 */
final class StringCopier {
  private final TableBuilder table;
  private final int index;
  private final DataType type;

  private final DictionaryStrings dictionary = new DictionaryStrings();
  private ColumnVector vector;
  private StringSource source;
  private int from;

  StringCopier(TableBuilder table, int index, DataType type) {
    this.table = table;
    this.index = index;
    this.type = type;
  }

  /** Starts on a batch. False if it cannot read such a vector. */
  boolean open(ColumnVector column) {
    vector = column;
    if (column instanceof OnHeapColumnVector || column instanceof OffHeapColumnVector) {
      WritableColumnVector own = (WritableColumnVector) column;
      source = own.hasDictionary() ? dictionary.open(own) : new PlainStrings(own);
    } else {
      source = CometColumn.of(column, Encoding.of(type));
    }
    return source != null;
  }

  /** Writes the offsets that a range of the vector would have after the table's rows. */
  void measure(int first, int count) {
    from = first;
    Column column = table.column(index);
    long offsets = column.offsets() + 8L * table.rows() + 8;
    long end = column.offset(table.rows());
    boolean hasNulls = vector.hasNull();
    StringSource strings = source;
    int longest = 0;
    for (int i = 0; i < count; i++) {
      int length = hasNulls && vector.isNullAt(first + i) ? 0 : strings.length(first + i);
      longest = Math.max(longest, length);
      end += length;
      Platform.putLong(null, offsets + 8L * i, end);
    }
    ValueWriter.checkLength(type, longest);
  }

  /** Copies the first of the rows that were measured. */
  void copy(int count) {
    int row = table.rows();
    Column before = table.column(index);
    long target = table.reserveStrings(index, row, before.offset(row + count) - before.offset(row));
    if (table.column(index) != before) {
      // Growth keeps only the offsets of the table's rows.
      measure(from, count);
    }
    int start = from;
    for (int i = 0; vector.hasNull() && i < count; i++) {
      if (vector.isNullAt(from + i)) {
        table.setNull(index, row + i);
        target = source.copy(start, from + i, target);
        start = from + i + 1;
      }
    }
    source.copy(start, from + count, target);
  }
}
