package io.gpuscan.spark.internal.vectors;

import static io.gpuscan.sql.internal.interop.Scala.seq;

import io.gpuscan.arrow.internal.column.ColumnType;
import io.gpuscan.arrow.internal.column.TableBuilder;
import io.gpuscan.sql.internal.interop.Scala;
import io.gpuscan.sql.internal.interop.Trees;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.CreateNamedStruct;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.vectorized.ColumnarBatch;

/**
 * Reads a task's input, of column batches or of rows, into a table of bounded size, one tableful at
 * a time. A plain column of a batch is copied in bulk. It goes row by row only for expressions, and
 * for nested values that do not come from an earlier window.
 */
public final class TableReader {
  /** A column that is read from a field of a row: the input's, or else the projection's. */
  private record Source(ValueWriter writer, int field, boolean isOpaque) {
    void write(InternalRow input, int row) {
      if (isOpaque) {
        writer.write(input.getStruct(field, 1), 0, row);
      } else {
        writer.write(input, field, row);
      }
    }
  }

  private final Iterator<?> input;
  private final TableBuilder table;
  private final Source[] plain;

  /**
   * One for all the computed columns, since each projection is compiled. Null if there are none.
   */
  private final UnsafeProjection projection;

  private final List<Source> fixed = new ArrayList<>();
  private final List<Source> variable = new ArrayList<>();
  private final List<Source> computed = new ArrayList<>();

  /** One for each of the fixed columns. */
  private final List<NumberCopier> numbers = new ArrayList<>();

  /** One for each of the variable columns. */
  private final List<StringCopier> strings = new ArrayList<>();

  /** One for each computed column that is just a nested column of the input, by its field. */
  private final List<Map.Entry<Integer, StringCopier>> nested = new ArrayList<>();

  /** The copiers that read the current batch, and whether it needs the projection besides. */
  private final List<StringCopier> copiers = new ArrayList<>();

  private boolean projects;

  private final int[] stringColumns;
  private long maxStringBytes;
  private ColumnarBatch batch;
  private int nextInBatch;

  /** The columns are expressions bound to the input. A table ends at the row that fills it. */
  public TableReader(
      List<Expression> columns,
      Iterator<?> input,
      int partition,
      TableBuilder table,
      long maxStringBytes) {
    this.input = input;
    this.table = table;
    this.maxStringBytes = maxStringBytes;
    List<Expression> projected = new ArrayList<>();
    for (int i = 0; i < columns.size(); i++) {
      Expression column = columns.get(i);
      ValueWriter writer = new ValueWriter(table, i, column.dataType());
      Encoding encoding = Encoding.of(column.dataType());
      boolean opaque = encoding == Encoding.OPAQUE;
      if (column instanceof BoundReference field && !opaque) {
        (encoding.columnType() == ColumnType.BYTES ? variable : fixed)
            .add(new Source(writer, field.ordinal(), false));
        if (encoding.columnType() == ColumnType.BYTES) {
          strings.add(new StringCopier(table, i, column.dataType()));
        } else {
          numbers.add(new NumberCopier(table, i, column.dataType()));
        }
      } else {
        if (column instanceof BoundReference field) {
          nested.add(Map.entry(field.ordinal(), new StringCopier(table, i, column.dataType())));
        }
        computed.add(new Source(writer, projected.size(), opaque));
        projected.add(
            opaque ? new CreateNamedStruct(seq(List.of(Trees.literal("value"), column))) : column);
      }
    }
    plain = Stream.concat(fixed.stream(), variable.stream()).toArray(Source[]::new);
    projection =
        projected.isEmpty() ? null : UnsafeProjection.create(Scala.<Expression>seq(projected));
    if (projection != null) {
      projection.initialize(partition);
    }
    stringColumns =
        IntStream.range(0, columns.size())
            .filter(i -> table.column(i).type() == ColumnType.BYTES)
            .toArray();
  }

  /** From now on the table counts as full once its strings have this many bytes. */
  public void limitStrings(long bytes) {
    maxStringBytes = bytes;
  }

  /** Whether it has taken a batch from its input that it has not read to the end. */
  public boolean isInBatch() {
    return batch != null && nextInBatch < batch.numRows();
  }

  /** Adds rows to the table, which must have room, until it is full. False if there were none. */
  public boolean fill() {
    int before = table.rows();
    while (table.freeRows() > 0 && !isFull(table.rows())) {
      if (isInBatch()) {
        readBatch();
      } else if (!input.hasNext()) {
        batch = null;
        break;
      } else {
        take(input.next());
      }
    }
    return table.rows() > before;
  }

  private void take(Object item) {
    if (item instanceof InternalRow row) {
      for (Source source : plain) {
        source.write(row, table.rows());
      }
      if (projection != null) {
        compute(row, table.rows());
      }
      table.addRows(1);
    } else {
      open((ColumnarBatch) item);
    }
  }

  private void open(ColumnarBatch next) {
    batch = next;
    nextInBatch = 0;
    copiers.clear();
    for (int i = 0; i < strings.size(); i++) {
      strings.get(i).open(batch.column(variable.get(i).field));
      copiers.add(strings.get(i));
    }
    projects =
        nested.size() < computed.size()
            || !nested.stream()
                .allMatch(
                    column ->
                        SelectedVector.baseOf(batch.column(column.getKey()))
                            instanceof BatchVector);
    for (int i = 0; !projects && i < nested.size(); i++) {
      // An earlier window already holds these values in the stored form, so copy their bytes.
      nested.get(i).getValue().open(batch.column(nested.get(i).getKey()));
      copiers.add(nested.get(i).getValue());
    }
  }

  private void readBatch() {
    int count = Math.min(table.freeRows(), batch.numRows() - nextInBatch);
    for (StringCopier copier : copiers) {
      copier.measure(nextInBatch, count);
    }
    if (projects || isFull(table.rows() + count)) {
      count = computeWhileRowsFit(count);
    }
    for (StringCopier copier : copiers) {
      copier.copy(count);
    }
    for (int i = 0; i < numbers.size(); i++) {
      numbers.get(i).copy(batch.column(fixed.get(i).field), nextInBatch, count);
    }
    nextInBatch += count;
    table.addRows(count);
  }

  /**
   * Computes rows one at a time until the strings fill the table, and returns how many fit. It runs
   * before the other columns are copied, since it decides how many of their rows to take.
   */
  private int computeWhileRowsFit(int most) {
    int count = 0;
    while (count < most && !isFull(table.rows() + count)) {
      if (projects) {
        compute(batch.getRow(nextInBatch + count), table.rows() + count);
      }
      count++;
    }
    return count;
  }

  private void compute(InternalRow source, int row) {
    InternalRow values = projection.apply(source);
    for (int i = 0; i < computed.size(); i++) {
      computed.get(i).write(values, row);
    }
  }

  private boolean isFull(int rows) {
    long bytes = 0;
    for (int index : stringColumns) {
      bytes += table.column(index).offset(rows);
    }
    return bytes >= maxStringBytes;
  }
}
