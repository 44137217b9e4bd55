package io.gpuscan.spark.internal.asof;

import static io.gpuscan.sql.internal.interop.Scala.seq;

import io.gpuscan.sql.internal.interop.Trees;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.rules.Rule;

/**
 * Moves a filter on left columns below an as-of join. One on right columns stays above, since below
 * it would change which right row is the closest.
 */
final class PushFilters extends Rule<LogicalPlan> {
  @Override
  public LogicalPlan apply(LogicalPlan plan) {
    return Trees.mapChildren(plan instanceof Filter filter ? pushed(filter) : plan, this::apply);
  }

  private static LogicalPlan pushed(Filter filter) {
    LogicalPlan below = filter.child();
    if (below instanceof LeftToSpark) {
      return Trees.mapChildren(below, join -> new Filter(filter.condition(), join));
    } else if (!(below instanceof ClosestJoin)) {
      return filter;
    }
    ClosestJoin join = (ClosestJoin) below;
    Map<Boolean, List<Expression>> moves =
        Conditions.split(filter.condition()).stream()
            .collect(
                Collectors.partitioningBy(
                    term -> term.deterministic() && Conditions.readsOnly(term, join.left())));
    if (moves.get(true).isEmpty()) {
      return filter;
    }
    LogicalPlan left = Conditions.filter(moves.get(true), join.left());
    return Conditions.filter(
        moves.get(false), join.withNewChildren(seq(List.of(left, join.right()))));
  }
}
