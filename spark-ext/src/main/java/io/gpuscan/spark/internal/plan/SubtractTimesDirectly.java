package io.gpuscan.spark.internal.plan;

import static io.gpuscan.sql.internal.interop.Scala.list;

import io.gpuscan.sql.internal.interop.Trees;
import io.gpuscan.sql.internal.shortcut.ZonedDifference;
import org.apache.spark.sql.catalyst.expressions.SubtractTimestamps;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.execution.FilterExec;
import org.apache.spark.sql.execution.ProjectExec;
import org.apache.spark.sql.execution.SparkPlan;

/**
 * Uses a {@link ZonedDifference} in the filters and projections above a window. Spark's own
 * subtraction would take longer than the window that finds the two timestamps.
 */
final class SubtractTimesDirectly extends Rule<SparkPlan> {
  @Override
  public SparkPlan apply(SparkPlan original) {
    SparkPlan plan = Trees.mapChildren(original, this::apply);
    if (!(plan instanceof ProjectExec || plan instanceof FilterExec)
        || list(plan.expressions()).stream()
            .flatMap(Trees::all)
            .noneMatch(SubtractTimestamps.class::isInstance)
        || WindowReaders.windowUnder(plan).isEmpty()) {
      return plan;
    }
    SparkPlan faster = plan.mapExpressions(ZonedDifference::within);
    // A later operator may rely on a partitioning by the difference, which it finds by its form.
    return faster.outputPartitioning().equals(plan.outputPartitioning()) ? faster : plan;
  }
}
