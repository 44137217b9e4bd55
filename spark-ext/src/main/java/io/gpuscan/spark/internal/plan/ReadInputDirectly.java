package io.gpuscan.spark.internal.plan;

import static io.gpuscan.sql.internal.interop.Scala.list;
import static io.gpuscan.sql.internal.interop.Scala.seq;

import io.gpuscan.spark.internal.interop.Comet;
import io.gpuscan.sql.internal.interop.Trees;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.execution.ColumnarToRowExec;
import org.apache.spark.sql.execution.ColumnarToRowTransition;
import org.apache.spark.sql.execution.FilterExec;
import org.apache.spark.sql.execution.ProjectExec;
import org.apache.spark.sql.execution.RowToColumnarExec;
import org.apache.spark.sql.execution.RowToColumnarTransition;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.UnionExec;

/**
 * Removes the conversions that Spark puts under a window, which reads both rows and batches itself.
 * Batches stay batches through the filters, projections and unions on their way to it.
 *
 * <p>Spark keeps a run of operators that computes a nested value, or that reads one without fused
 * code. It also keeps a union that has an input of rows, or that claims a partitioning.
 */
public final class ReadInputDirectly extends Rule<SparkPlan> {
  @Override
  public SparkPlan apply(SparkPlan plan) {
    SparkPlan rewritten = Trees.mapChildren(plan, this::apply);
    return rewritten instanceof EngineOperator
        ? Trees.mapChildren(rewritten, input -> ReadOnEngine.inputOf(rewritten, wholeInput(input)))
        : rewritten;
  }

  /**
   * Converts as much of a window's input to batches as it can. A window reads all of its input, so
   * evaluating a whole batch at once raises no error that Spark would have missed.
   */
  private static SparkPlan wholeInput(SparkPlan input) {
    SparkPlan bare = withoutConversions(input);
    return asBatches(bare).orElse(bare);
  }

  /**
   * The input for an operator that may stop early, and so must not have a filter evaluated ahead of
   * it. It removes only the conversions at the top, or those under one projection. The result may
   * give either rows or batches.
   */
  public static SparkPlan direct(SparkPlan input) {
    SparkPlan bare = withoutConversions(input);
    return bare instanceof ProjectExec project
            && project.deterministic()
            && isConversion(project.child())
        ? asBatches(bare).orElse(bare)
        : bare;
  }

  private static SparkPlan withoutConversions(SparkPlan plan) {
    return isConversion(plan) ? withoutConversions(plan.children().head()) : plan;
  }

  /**
   * The same plan on batches. Empty unless every operator down to the conversions has such a form.
   */
  private static Optional<SparkPlan> asBatches(SparkPlan plan) {
    if (plan instanceof ColumnarToRowTransition && isConversion(plan)) {
      return Optional.of(plan.children().head());
    }
    Optional<SparkPlan> equal = Optional.empty();
    if (plan instanceof ProjectExec project) {
      equal = asBatches(project.child()).flatMap(input -> ProjectColumnsExec.of(project, input));
    } else if (plan instanceof FilterExec filter) {
      equal = asBatches(filter.child()).flatMap(input -> FilterColumnsExec.of(filter, input));
    } else if (plan instanceof UnionExec && !UniteAsRows.claimsPartitioning(plan)) {
      List<SparkPlan> inputs =
          list(plan.children()).stream().flatMap(input -> asBatches(input).stream()).toList();
      if (inputs.size() == plan.children().size()) {
        equal = Optional.of(plan.withNewChildren(seq(inputs)));
      }
    }
    equal.ifPresent(operator -> operator.copyTagsFrom(plan));
    return equal;
  }

  private static boolean isConversion(SparkPlan plan) {
    return Comet.owns(plan)
        ? plan instanceof RowToColumnarTransition || plan instanceof ColumnarToRowTransition
        : plan instanceof RowToColumnarExec || plan instanceof ColumnarToRowExec;
  }
}
