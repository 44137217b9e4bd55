package io.gpuscan.spark.internal.plan;

import static io.gpuscan.sql.internal.interop.Scala.list;
import static io.gpuscan.sql.internal.interop.Scala.seq;

import io.gpuscan.sql.internal.interop.Trees;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.ExprId;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateExpression;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateMode;
import org.apache.spark.sql.catalyst.expressions.aggregate.Average;
import org.apache.spark.sql.catalyst.expressions.aggregate.Complete$;
import org.apache.spark.sql.catalyst.expressions.aggregate.Count;
import org.apache.spark.sql.catalyst.expressions.aggregate.Final$;
import org.apache.spark.sql.catalyst.expressions.aggregate.First;
import org.apache.spark.sql.catalyst.expressions.aggregate.Last;
import org.apache.spark.sql.catalyst.expressions.aggregate.Max;
import org.apache.spark.sql.catalyst.expressions.aggregate.Min;
import org.apache.spark.sql.catalyst.expressions.aggregate.Partial$;
import org.apache.spark.sql.catalyst.expressions.aggregate.Sum;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.aggregate.HashAggregateExec;

/**
 * Joins the two halves of an aggregate that follows a window with no shuffle between them, as in
 * {@code GROUP BY account, visit} over a window by {@code account}. Spark would put every group
 * through two hash tables in the same task.
 */
final class AggregateOnce extends Rule<SparkPlan> {
  /** For these, merging one partial result into an empty one changes none of its bits. */
  private static final Set<Class<?>> MERGED_EXACTLY =
      Set.of(Count.class, Sum.class, Average.class, Min.class, Max.class, First.class, Last.class);

  @Override
  public SparkPlan apply(SparkPlan original) {
    SparkPlan plan = Trees.mapChildren(original, this::apply);
    return plan instanceof HashAggregateExec second
            && second.child() instanceof HashAggregateExec first
            && areHalves(first, second)
            && hasManyGroups(first)
        ? joined(first, second)
        : plan;
  }

  private static boolean areHalves(HashAggregateExec first, HashAggregateExec second) {
    List<AggregateExpression> calls = list(first.aggregateExpressions());
    return !calls.isEmpty()
        && calls.stream()
            .allMatch(call -> MERGED_EXACTLY.contains(call.aggregateFunction().getClass()))
        && isAllIn(Partial$.MODULE$, first)
        && isAllIn(Final$.MODULE$, second)
        && ids(first).equals(ids(second));
  }

  private static boolean isAllIn(AggregateMode mode, HashAggregateExec aggregate) {
    return list(aggregate.aggregateExpressions()).stream().allMatch(call -> call.mode() == mode);
  }

  private static List<ExprId> ids(HashAggregateExec aggregate) {
    return Stream.concat(
            list(aggregate.groupingExpressions()).stream().map(NamedExpression::exprId),
            list(aggregate.aggregateExpressions()).stream().map(AggregateExpression::resultId))
        .toList();
  }

  /** Only a first half has Spark's faster table for few groups, which a window's keys may be. */
  private static boolean hasManyGroups(HashAggregateExec first) {
    return WindowReaders.windowUnder(first)
        .map(window -> window.partitionSpec().size())
        .filter(keys -> keys > 0 && first.groupingExpressions().size() > keys)
        .isPresent();
  }

  private static SparkPlan joined(HashAggregateExec first, HashAggregateExec second) {
    List<AggregateExpression> calls =
        list(first.aggregateExpressions()).stream()
            .map(
                call ->
                    (AggregateExpression)
                        Trees.<Expression>copy(
                            call, part -> part == Partial$.MODULE$ ? Complete$.MODULE$ : part))
            .toList();
    SparkPlan joined =
        new HashAggregateExec(
            second.requiredChildDistributionExpressions(),
            second.isStreaming(),
            second.numShufflePartitions(),
            first.groupingExpressions(),
            seq(calls),
            second.aggregateAttributes(),
            0,
            second.resultExpressions(),
            first.child());
    joined.copyTagsFrom(second);
    return joined;
  }
}
