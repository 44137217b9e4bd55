package io.gpuscan.spark.internal.plan;

import io.gpuscan.arrow.internal.function.WindowFunction;
import java.util.List;
import java.util.function.Function;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.types.DataType;

/**
 * One window expression as the engines' functions.
 *
 * @param resultTypes the types of the results of each function in turn
 * @param finish builds the expression that computes the final value from those results
 */
record Translation(
    List<WindowFunction> functions,
    List<DataType> resultTypes,
    Function<List<Attribute>, Expression> finish) {
  private static final Function<List<Attribute>, Expression> ITSELF = results -> results.get(0);

  /** For an expression that is the one result of one function. */
  static Translation of(WindowFunction function, DataType type) {
    return new Translation(List.of(function), List.of(type), ITSELF);
  }

  boolean isDirect() {
    return finish == ITSELF;
  }
}
