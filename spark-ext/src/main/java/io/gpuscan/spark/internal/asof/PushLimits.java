package io.gpuscan.spark.internal.asof;

import static io.gpuscan.sql.internal.interop.Scala.seq;

import io.gpuscan.sql.internal.interop.Scala;
import io.gpuscan.sql.internal.interop.Trees;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.plans.logical.LocalLimit;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.rules.Rule;

/**
 * Repeats a limit on the left side of a left as-of join, as Spark does for its own left joins. The
 * join would otherwise compute left rows that nobody wants, and raise their errors.
 */
final class PushLimits extends Rule<LogicalPlan> {
  @Override
  public LogicalPlan apply(LogicalPlan original) {
    LogicalPlan plan = Trees.mapChildren(original, this::apply);
    return plan instanceof LocalLimit limit
            && limit.limitExpr() instanceof Literal literal
            && literal.value() instanceof Integer rows
        ? Trees.mapChildren(plan, child -> limited(child, rows))
        : plan;
  }

  private static LogicalPlan limited(LogicalPlan plan, int rows) {
    if (plan instanceof Project) {
      return Trees.mapChildren(plan, child -> limited(child, rows));
    }
    if (plan instanceof ClosestJoin join
        && !join.search().inner()
        && !hasAtMost(join.left(), rows)) {
      LogicalPlan left = new LocalLimit(Trees.literal(rows), join.left());
      return join.withNewChildren(seq(List.of(left, join.right())));
    }
    return plan;
  }

  private static boolean hasAtMost(LogicalPlan plan, int rows) {
    return Scala.optional(plan.maxRowsPerPartition())
        .filter(most -> (Long) most <= rows)
        .isPresent();
  }
}
