package io.gpuscan.spark.internal.vectors;

import io.gpuscan.sql.internal.interop.Scala;
import java.util.List;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.BasePredicate;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Predicate;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.execution.metric.SQLMetric;
import org.apache.spark.sql.execution.vectorized.OnHeapColumnVector;
import org.apache.spark.sql.types.Decimal;

/**
 * The loops of one filter or one projection, as Spark evaluates it outside whole-stage code. The
 * expressions are bound to the batch.
 */
public final class RowByRow {
  private RowByRow() {}

  public static RowLoop filter(Expression condition, SQLMetric passed, int partition) {
    BasePredicate predicate = Predicate.create(condition);
    predicate.initialize(partition);
    return (batch, from, kept) -> {
      for (int row = from; row < batch.numRows(); row++) {
        if (predicate.eval(batch.getRow(row))) {
          kept.keep(row);
        }
      }
      passed.add(kept.count());
      return batch.numRows();
    };
  }

  public static RowLoop projection(List<Expression> values, int partition) {
    UnsafeProjection projection = UnsafeProjection.create(Scala.<Expression>seq(values));
    projection.initialize(partition);
    Encoding[] encodings =
        values.stream().map(value -> Encoding.of(value.dataType())).toArray(Encoding[]::new);
    return (batch, from, kept) -> {
      int row = from;
      for (; row < batch.numRows() && !kept.isFull(); row++) {
        InternalRow result = projection.apply(batch.getRow(row));
        int position = kept.keep(row);
        for (int column = 0; column < encodings.length; column++) {
          put(result, column, encodings[column], kept, position);
        }
      }
      return row;
    };
  }

  private static void put(InternalRow from, int column, Encoding encoding, KeptRows kept, int at) {
    OnHeapColumnVector vector = kept.computed(column);
    if (from.isNullAt(column)) {
      vector.putNull(at);
      return;
    }
    switch (encoding) {
      case BOOLEAN -> vector.putBoolean(at, from.getBoolean(column));
      case BYTE -> vector.putByte(at, from.getByte(column));
      case SHORT -> vector.putShort(at, from.getShort(column));
      case INT -> vector.putInt(at, from.getInt(column));
      case LONG -> vector.putLong(at, from.getLong(column));
      case FLOAT -> vector.putFloat(at, from.getFloat(column));
      case DOUBLE -> vector.putDouble(at, from.getDouble(column));
      case SMALL_DECIMAL, LARGE_DECIMAL ->
          kept.put(column, at, (Decimal) from.get(column, vector.dataType()));
      case STRING, BINARY -> kept.put(column, at, from.getBinary(column));
      default ->
          throw new IllegalStateException(
              vector.dataType().sql() + " cannot be computed in a batch.");
    }
  }
}
