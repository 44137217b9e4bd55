package io.gpuscan.spark.internal.plan;

import static io.gpuscan.sql.internal.interop.Scala.list;
import static io.gpuscan.sql.internal.interop.Scala.seq;

import io.gpuscan.sql.internal.interop.Trees;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.plans.physical.UnknownPartitioning;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.execution.ProjectExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.UnionExec;

/**
 * Keeps a union of scans on rows if it claims their partitioning. Spark 4.1.2 honours that claim
 * only for rows: it concatenates partitions of column batches, which would split each key in two.
 */
public final class UniteAsRows extends Rule<SparkPlan> {
  @Override
  public SparkPlan apply(SparkPlan original) {
    SparkPlan plan = Trees.mapChildren(original, this::apply);
    boolean atRisk =
        plan instanceof UnionExec
            && plan.supportsColumnar()
            && claimsPartitioning(plan)
            && Trees.all(plan).anyMatch(EngineOperator.class::isInstance);
    return atRisk ? Trees.mapChildren(plan, UniteAsRows::asRows) : plan;
  }

  static boolean claimsPartitioning(SparkPlan union) {
    return !(union.outputPartitioning() instanceof UnknownPartitioning);
  }

  private static SparkPlan asRows(SparkPlan plan) {
    return new ProjectExec(seq(List.<NamedExpression>copyOf(list(plan.output()))), plan);
  }
}
