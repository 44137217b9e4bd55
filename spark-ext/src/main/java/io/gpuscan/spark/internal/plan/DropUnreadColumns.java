package io.gpuscan.spark.internal.plan;

import static io.gpuscan.sql.internal.interop.Scala.list;
import static io.gpuscan.sql.internal.interop.Scala.seq;

import io.gpuscan.sql.internal.interop.Trees;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.AttributeSet;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.execution.FilterExec;
import org.apache.spark.sql.execution.ProjectExec;
import org.apache.spark.sql.execution.SparkPlan;

/**
 * Keeps a scan from returning the keys and arguments that the projections above it leave out. They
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
    if (plan instanceof ProjectExec project) {
      // Look through the projection that we add to finish functions such as avg. It passes on every
      // column, so narrow it first.
      List<NamedExpression> kept =
          list(project.projectList()).stream()
              .filter(column -> !(column instanceof Attribute) || read.contains(column))
              .toList();
      if (kept.size() < project.projectList().size() && isAboveWindow(project)) {
        SparkPlan fewer = new ProjectExec(seq(kept), project.child());
        fewer.copyTagsFrom(project);
        return Trees.mapChildren(fewer, child -> narrowed(child, fewer.references()));
      }
    }
    return plan instanceof FilterExec
        ? Trees.mapChildren(plan, child -> narrowed(child, read.$plus$plus(plan.references())))
        : plan;
  }

  private static boolean isAboveWindow(SparkPlan plan) {
    SparkPlan child = plan.children().head();
    return child instanceof PrefixScanExec || (child instanceof FilterExec && isAboveWindow(child));
  }
}
