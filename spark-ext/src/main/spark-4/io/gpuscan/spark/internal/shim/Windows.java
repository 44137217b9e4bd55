package io.gpuscan.spark.internal.shim;

import static io.gpuscan.sql.internal.interop.Scala.seq;

import io.gpuscan.sql.internal.interop.Scala;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Window;

/** Builds Spark's logical window, which has a hint from Spark 4 on. */
public final class Windows {
  private Windows() {}

  public static LogicalPlan of(
      List<NamedExpression> results,
      List<Expression> keys,
      List<SortOrder> order,
      LogicalPlan child) {
    return new Window(seq(results), seq(keys), seq(order), child, Scala.none());
  }
}
