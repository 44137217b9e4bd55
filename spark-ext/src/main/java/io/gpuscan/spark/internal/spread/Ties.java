package io.gpuscan.spark.internal.spread;

import static io.gpuscan.sql.internal.interop.Scala.list;
import static io.gpuscan.sql.internal.interop.Scala.seq;

import io.gpuscan.arrow.internal.frame.Frame;
import io.gpuscan.arrow.internal.function.WindowFunction;
import io.gpuscan.arrow.internal.sort.SortKey;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.plans.physical.OrderedDistribution;
import org.apache.spark.sql.execution.SortExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.adaptive.AdaptiveSparkPlanExec;
import org.apache.spark.sql.execution.adaptive.QueryStageExec;
import org.apache.spark.sql.execution.columnar.InMemoryTableScanExec;
import org.apache.spark.sql.execution.exchange.Exchange;
import org.apache.spark.sql.execution.exchange.ReusedExchangeExec;
import scala.collection.immutable.Seq;

/**
 * The order of rows that tie on all of a window's keys. All the tasks of a split key must agree on
 * it, so a split key of an input that may come back in another order sorts its ties by value.
 */
public final class Ties {
  private Ties() {}

  /**
   * The extra sort keys that put ties in a fixed order: the arguments of those functions whose
   * results depend on the order of ties.
   */
  public static List<SortKey> breakers(List<WindowFunction> functions) {
    return functions.stream()
        .filter(
            function ->
                function.dependsOnOrder() || function.frames().anyMatch(Ties::takesSomeNeighbours))
        .flatMap(function -> function.arguments().stream())
        .distinct()
        .map(SortKey::ascending)
        .toList();
  }

  /**
   * Whether the query has given the ties an order, by sorting the input on a column that is not
   * among these keys. Tie-breakers would destroy that order.
   */
  static boolean areOrdered(SparkPlan input, List<SortOrder> keys) {
    if (input instanceof Exchange) {
      return false;
    }
    Seq<SortOrder> order = seq(input.outputOrdering());
    boolean beyondKeys =
        list(order).stream()
            .anyMatch(
                by -> keys.stream().map(SortOrder::child).noneMatch(by.child()::semanticEquals));
    return (beyondKeys && isGlobal(input, order))
        || inputs(input).stream().anyMatch(below -> areOrdered(below, keys));
  }

  private static boolean takesSomeNeighbours(Frame frame) {
    return frame.rowsBefore() > 0 || frame.rowsAfter() > 0;
  }

  /** An operator's children, through stages, reuse and caches. */
  private static List<SparkPlan> inputs(SparkPlan plan) {
    if (plan instanceof QueryStageExec stage) {
      return List.of(stage.plan());
    } else if (plan instanceof ReusedExchangeExec reused) {
      return List.of(reused.child());
    } else if (plan instanceof InMemoryTableScanExec cached) {
      return List.of(cached.relation().cachedPlan());
    } else if (plan instanceof AdaptiveSparkPlanExec adaptive) {
      return List.of(adaptive.executedPlan());
    }
    return list(plan.children());
  }

  private static boolean isGlobal(SparkPlan plan, Seq<SortOrder> order) {
    return plan instanceof SortExec sort
        ? sort.global()
        : plan.outputPartitioning().satisfies(new OrderedDistribution(order));
  }
}
