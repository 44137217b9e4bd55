package io.gpuscan.spark.internal.asof;

import io.gpuscan.spark.internal.config.Setting;
import io.gpuscan.spark.internal.config.Settings;
import io.gpuscan.spark.internal.plan.WindowRules;
import io.gpuscan.sql.internal.interop.Trees;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.AttributeSet;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.WithCTE;
import org.apache.spark.sql.catalyst.rules.Rule;

/**
 * Replaces each as-of join by its broadcast or its shuffled plan. It runs once Spark has moved
 * filters and pruned columns, which it could not do through those plans.
 */
final class ChoosePlans extends Rule<LogicalPlan> {
  @Override
  public LogicalPlan apply(LogicalPlan query) {
    return Trees.all(query).anyMatch(ClosestJoin.class::isInstance)
        ? rewrite(query, query.outputSet(), false, query)
        : query;
  }

  private LogicalPlan rewrite(
      LogicalPlan plan, AttributeSet read, boolean observed, LogicalPlan query) {
    // A common table expression stands beside the operators that read it, and not below them.
    Stream<LogicalPlan> readers = plan instanceof WithCTE ? Trees.all(plan) : Stream.of(plan);
    boolean below = observed || readers.anyMatch(WindowRules::observesPartitions);
    LogicalPlan rewritten =
        Trees.mapChildren(plan, child -> rewrite(child, readBy(plan, read, child), below, query));
    return rewritten instanceof ClosestJoin join ? choose(join, read, observed, query) : rewritten;
  }

  private static AttributeSet readBy(LogicalPlan plan, AttributeSet readAbove, LogicalPlan child) {
    if (plan instanceof Project) {
      return plan.references();
    }
    return plan instanceof Filter ? readAbove.$plus$plus(plan.references()) : child.outputSet();
  }

  /**
   * Where the partitions show in the result, the plan must not depend on which columns are read.
   */
  private LogicalPlan choose(
      ClosestJoin join, AttributeSet read, boolean observed, LogicalPlan query) {
    if (!observed && !join.search().inner() && read.intersect(join.right().outputSet()).isEmpty()) {
      return join.left();
    }
    boolean broadcasts =
        Settings.of(conf()).flag(Setting.ENABLED)
            && BroadcastPlan.suits(join)
            && switch (join.hint()) {
              case BROADCAST -> !asksForFiles(query);
              case SHUFFLE -> false;
              case NONE -> !observed && isSmall(join.right());
            };
    return broadcasts ? BroadcastPlan.of(join, read) : ShuffledPlan.of(join, read, query);
  }

  /** A broadcast join reads ahead, so above it these would describe another row's file. */
  private static boolean asksForFiles(LogicalPlan query) {
    return Trees.anyExpression(query, Trees::asksForFile);
  }

  private boolean isSmall(LogicalPlan right) {
    return right.stats().sizeInBytes().doubleValue() <= conf().autoBroadcastJoinThreshold();
  }
}
