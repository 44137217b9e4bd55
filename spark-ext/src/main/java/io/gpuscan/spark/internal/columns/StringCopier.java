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
 * Copies strings from a vector into a column, with no object for each row. It takes two steps,
 * because the lengths decide how many rows fit.
 */
final class StringCopier {
  private final TableBuilder table;
  private final int index;
  private final DataType type;
  private final Encoding encoding;

  private final DictionaryStrings dictionary = new DictionaryStrings();
  private ColumnVector vector;

  /** The rows of the vector that a filter kept, or null for all. */
  private int[] rows;

  private StringSource source;
  private int from;

  StringCopier(TableBuilder table, int index, DataType type) {
    this.table = table;
    this.index = index;
    this.type = type;
    this.encoding = Encoding.of(type);
  }

  /** Starts on a batch. */
  void open(ColumnVector column) {
    vector = SelectedVector.baseOf(column);
    rows = SelectedVector.rowsOf(column);
    if (vector instanceof OnHeapColumnVector || vector instanceof OffHeapColumnVector) {
      WritableColumnVector own = (WritableColumnVector) vector;
      source = own.hasDictionary() ? dictionary.open(own) : new PlainStrings(own);
    } else {
      CometColumn arrow = CometColumn.of(vector, encoding);
      source = arrow != null ? arrow : new AnyStrings(vector, encoding == Encoding.BINARY);
    }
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
      int row = row(first + i);
      int length = hasNulls && vector.isNullAt(row) ? 0 : strings.length(row);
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
    for (int i = 0; i < count; ) {
      int length = SelectedVector.runLength(rows, from + i, from + count);
      target = copyRun(row(from + i), length, row + i, target);
      i += length;
    }
  }

  /** Copies neighbouring rows of the vector to a row of the table, and returns where they end. */
  private long copyRun(int first, int count, int row, long target) {
    long at = target;
    int start = first;
    boolean hasNulls = vector.hasNull();
    for (int i = 0; hasNulls && i < count; i++) {
      if (vector.isNullAt(first + i)) {
        table.setNull(index, row + i);
        at = source.copy(start, first + i, at);
        start = first + i + 1;
      }
    }
    return source.copy(start, first + count, at);
  }

  private int row(int position) {
    return rows == null ? position : rows[position];
  }
}
