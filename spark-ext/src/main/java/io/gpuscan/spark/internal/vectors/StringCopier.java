package io.gpuscan.spark.internal.vectors;

import io.gpuscan.arrow.internal.column.Column;
import io.gpuscan.arrow.internal.column.TableBuilder;
import java.util.Arrays;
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
  private final VectorRange range = new VectorRange();
  private ColumnVector column;
  private StringSource source;

  /** By position in the range. */
  private int[] lengths = new int[0];

  StringCopier(TableBuilder table, int index, DataType type) {
    this.table = table;
    this.index = index;
    this.type = type;
    encoding = Encoding.of(type);
  }

  /** Starts on a column of a batch. */
  void open(ColumnVector next) {
    column = next;
    ColumnVector vector = SelectedVector.baseOf(next);
    if (vector instanceof OnHeapColumnVector || vector instanceof OffHeapColumnVector) {
      WritableColumnVector own = (WritableColumnVector) vector;
      source = own.hasDictionary() ? dictionary.open(own) : new PlainStrings(own);
    } else if (vector instanceof BatchVector earlier) {
      source = earlier.strings();
    } else {
      CometColumn arrow = CometColumn.of(vector, encoding);
      source = arrow != null ? arrow : new AnyStrings(vector, encoding == Encoding.BINARY);
    }
  }

  /** Writes the offsets that a range of the column would have after the table's rows. */
  void measure(int first, int count) {
    range.set(column, first, count);
    if (lengths.length < count) {
      lengths = new int[count];
    } else if (range.nulls() > 0) {
      Arrays.fill(lengths, 0, count, 0);
    }
    ValueWriter.checkLength(type, source.measure(range, lengths));
    writeOffsets();
  }

  private void writeOffsets() {
    Column target = table.column(index);
    long offsets = target.offsets() + 8L * table.rows() + 8;
    long end = target.offset(table.rows());
    for (int at = 0; at < range.size(); at++) {
      end += lengths[at];
      Platform.putLong(null, offsets + 8L * at, end);
    }
  }

  /** Copies the first {@code count} of the rows that were measured. */
  void copy(int count) {
    range.shorten(count);
    int row = table.rows();
    Column before = table.column(index);
    long target = table.reserveStrings(index, row, before.offset(row + count) - before.offset(row));
    if (table.column(index) != before) {
      // Growing the column dropped the offsets that measure() wrote, so write them again.
      writeOffsets();
    }
    source.copy(range, target);
    for (int i = 0; i < range.nulls(); i++) {
      table.setNull(index, row + range.positionOfNull(i));
    }
  }
}
