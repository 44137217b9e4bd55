package io.gpuscan.spark.internal.plan;

import io.gpuscan.sql.internal.interop.Trees;
import java.io.Serializable;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.PlanExpression;

/**
 * The window expressions of one operator, hidden from the rules that walk an operator's
 * expressions. RAPIDS throws if it finds an aggregate in an operator that it does not know.
 *
 * <p>Spark must still see the columns and subqueries that the calls read, to rename and to plan
 * them. So the operator holds those inputs itself, and the calls refer to them by position.
 */
public final class WindowCalls implements Serializable {
  private final List<Expression> bound;

  /** The inputs are those that {@link #inputsOf} found. */
  WindowCalls(List<Expression> calls, List<Expression> inputs) {
    bound = calls.stream().map(call -> bind(call, inputs)).toList();
  }

  static List<Expression> inputsOf(List<Expression> calls) {
    return calls.stream().flatMap(Trees::all).filter(WindowCalls::isInput).distinct().toList();
  }

  /**
   * Rebuilds the calls as ordinary expressions, over the inputs as Spark has since rewritten them.
   */
  List<Expression> over(List<Expression> inputs) {
    return bound.stream().map(call -> Trees.unbind(call, inputs)).toList();
  }

  private static boolean isInput(Expression node) {
    return node instanceof Attribute || node instanceof PlanExpression;
  }

  private static Expression bind(Expression call, List<Expression> inputs) {
    return Trees.replace(
        call,
        node ->
            isInput(node)
                ? Optional.of(
                    new BoundReference(inputs.indexOf(node), node.dataType(), node.nullable()))
                : Optional.empty());
  }

  private List<Expression> canonical() {
    return bound.stream().map(Expression::canonicalized).toList();
  }

  @Override
  public boolean equals(Object other) {
    return this == other
        || (other instanceof WindowCalls calls && canonical().equals(calls.canonical()));
  }

  @Override
  public int hashCode() {
    return canonical().hashCode();
  }

  @Override
  public String toString() {
    return bound.toString();
  }
}
