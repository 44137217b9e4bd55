package io.gpuscan.spark.internal.columns;

import io.gpuscan.sql.internal.interop.Scala;
import java.util.List;
import java.util.function.Consumer;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.MutableProjection;
import org.apache.spark.sql.catalyst.expressions.MutableProjection$;
import org.apache.spark.sql.execution.vectorized.MutableColumnarRow;
import org.apache.spark.sql.execution.vectorized.OnHeapColumnVector;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarBatch;

/** Projects column batches. Each result is good until the next, and shares the input's columns. */
public final class BatchProjection {
  private final List<Expression> columns;
  private final OnHeapColumnVector[] computed;
  private final Consumer<ColumnarBatch> compute;

  /** The columns are bound to the input. Those that are computed must be of primitive types. */
  public BatchProjection(List<Expression> columns, int partition) {
    this.columns = columns;
    List<Expression> values =
        columns.stream().filter(column -> !(column instanceof BoundReference)).toList();
    computed =
        values.stream()
            .map(value -> new OnHeapColumnVector(1, value.dataType()))
            .toArray(OnHeapColumnVector[]::new);
    compute =
        values.isEmpty()
            ? batch -> {}
            : ProjectionLoop.compile(values, computed, partition)
                .orElseGet(() -> rowByRow(values, new MutableColumnarRow(computed), partition));
  }

  private static Consumer<ColumnarBatch> rowByRow(
      List<Expression> values, MutableColumnarRow target, int partition) {
    MutableProjection projection =
        MutableProjection$.MODULE$.create(Scala.<Expression>seq(values)).target(target);
    projection.initialize(partition);
    return batch -> {
      for (int row = 0; row < batch.numRows(); row++) {
        target.rowId = row;
        projection.apply(batch.getRow(row));
      }
    };
  }

  public ColumnarBatch apply(ColumnarBatch batch) {
    int rows = batch.numRows();
    for (OnHeapColumnVector vector : computed) {
      vector.reset();
      vector.reserve(rows);
    }
    compute.accept(batch);
    ColumnVector[] vectors = new ColumnVector[columns.size()];
    for (int i = 0, next = 0; i < vectors.length; i++) {
      vectors[i] =
          columns.get(i) instanceof BoundReference field
              ? batch.column(field.ordinal())
              : computed[next++];
    }
    return new ColumnarBatch(vectors, rows);
  }
}
