package io.gpuscan.spark.internal.plan;

import io.gpuscan.sql.internal.interop.Trees;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.ApplyFunctionExpression;
import org.apache.spark.sql.catalyst.expressions.CallMethodViaReflection;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.UserDefinedExpression;
import org.apache.spark.sql.catalyst.expressions.objects.Invoke;
import org.apache.spark.sql.catalyst.expressions.objects.NewInstance;
import org.apache.spark.sql.catalyst.expressions.objects.StaticInvoke;
import org.apache.spark.sql.types.ObjectType;

/**
 * Finds calls of code that is neither Spark's nor ours. It may count its calls, or bill for them,
 * so it must not see a row more often than it would in Spark's own plan.
 */
final class UserCode {
  private UserCode() {}

  static boolean isIn(List<? extends Expression> expressions) {
    return expressions.stream().<Expression>flatMap(Trees::all).anyMatch(UserCode::isCall);
  }

  /**
   * Whether one node calls the user's code. Spark implements many of its own functions as method
   * calls too, so for those the class of the method decides.
   */
  private static boolean isCall(Expression node) {
    if (node instanceof StaticInvoke call) {
      return isForeign(call.staticObject());
    }
    if (node instanceof Invoke call) {
      return call.targetObject().dataType() instanceof ObjectType target && isForeign(target.cls());
    }
    if (node instanceof NewInstance call) {
      return isForeign(call.cls());
    }
    return node instanceof UserDefinedExpression
        || node instanceof CallMethodViaReflection
        || node instanceof ApplyFunctionExpression
        || isForeign(node.getClass());
  }

  /** The interfaces of a connector's functions are Spark's, but the code behind them is not. */
  private static boolean isForeign(Class<?> type) {
    String name = type.getName();
    return name.startsWith("org.apache.spark.sql.connector.")
        || !(name.startsWith("org.apache.spark.") || name.startsWith("io.gpuscan.sql.internal."));
  }
}
