package io.gpuscan.spark.internal.plan;

import static io.gpuscan.sql.internal.interop.Scala.list;

import io.gpuscan.sql.internal.interop.Trees;
import org.apache.spark.sql.catalyst.expressions.AttributeSet;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.execution.FilterExec;
import org.apache.spark.sql.execution.ProjectExec;
import org.apache.spark.sql.execution.SparkPlan;

/**
 * Keeps a scan from returning the keys and arguments that the projection above it leaves out. They
 * would be put in order, copied from the GPU and handed over, all for nothing.
 */
final class DropUnreadColumns extends Rule<SparkPlan> {
  @Override
  public SparkPlan apply(SparkPlan plan) {
    SparkPlan rewritten = Trees.mapChildren(plan, this::apply);
    return rewritten instanceof ProjectExec
        ? Trees.mapChildren(rewritten, child -> narrowed(child, rewritten.references()))
        : rewritten;
  }

  private static SparkPlan narrowed(SparkPlan plan, AttributeSet read) {
    if (plan instanceof PrefixScanExec scan) {
      return scan.without(
          list(scan.child().output()).stream().filter(column -> !read.contains(column)).toList());
    }
    return plan instanceof FilterExec
        ? Trees.mapChildren(plan, child -> narrowed(child, read.$plus$plus(plan.references())))
        : plan;
  }
}
