package io.gpuscan.spark.internal.plan;

import static io.gpuscan.sql.internal.interop.Scala.list;
import static io.gpuscan.sql.internal.interop.Scala.seq;

import io.gpuscan.sql.internal.interop.Trees;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.aggregate.TypedImperativeAggregate;
import org.apache.spark.sql.types.DataTypes;

/** Runs one of Spark's aggregates on a few doubles, to learn what this version of Spark does. */
final class Probe {
  private Probe() {}

  /**
   * Aggregates the values, as the function's first argument. The constants replace the arguments
   * that follow it.
   */
  static Object evaluate(Expression function, List<Double> values, Object... constants) {
    List<Expression> children = new ArrayList<>(list(function.children()));
    children.set(0, new BoundReference(0, DataTypes.DoubleType, false));
    for (int i = 0; i < constants.length; i++) {
      children.set(1 + i, Trees.literal(constants[i]));
    }
    return fold((TypedImperativeAggregate<?>) function.withNewChildren(seq(children)), values);
  }

  private static <T> Object fold(TypedImperativeAggregate<T> function, List<Double> values) {
    T buffer = function.createAggregationBuffer();
    for (double value : values) {
      // Box each value afresh, as reading a row does, so that equal values are not the same object.
      buffer = function.update(buffer, new GenericInternalRow(new Object[] {value}));
    }
    return function.eval(buffer);
  }
}
