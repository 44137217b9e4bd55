package io.gpuscan.spark.internal.asof;

import io.gpuscan.spark.internal.asof.ClosestJoin.Search;
import io.gpuscan.sql.internal.asof.Direction;
import io.gpuscan.sql.internal.interop.Trees;
import java.time.ZoneId;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.If;
import org.apache.spark.sql.catalyst.expressions.Not;
import org.apache.spark.sql.catalyst.expressions.SubtractTimestamps;
import org.apache.spark.sql.catalyst.plans.LeftOuter$;
import org.apache.spark.sql.catalyst.plans.logical.AsOfJoin;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.types.TimestampType;

/** Reads Spark's own node, which {@code merge_asof} makes, and {@code ASOF JOIN} on Spark 4.3. */
final class SparksForm {
  private static final String NOT_ONE_TIME =
      "the times are not compared as single values. Match on one number, date or timestamp from each side";

  private SparksForm() {}

  /**
   * The node's as-of condition starts with the comparison of the times. Its other terms are the
   * tolerance, which is kept as Spark wrote it, since its edges differ from those of pandas.
   */
  static LogicalPlan read(AsOfJoin join) throws Declined {
    JoinTerms terms = new JoinTerms(join.left(), join.right());
    List<Expression> asOf = Conditions.split(join.asOfCondition());
    Expression first = asOf.get(0);
    boolean bounded = join.toleranceAssertion().isDefined();
    boolean nearest =
        join.orderExpression() instanceof If && (bounded || Inequality.of(first).isEmpty());
    if (asOf.size() > 1 && !bounded) {
      throw new Declined(NOT_ONE_TIME);
    }
    Inequality times =
        Inequality.of(nearest ? join.orderExpression().children().head() : first)
            .orElseThrow(() -> new Declined(NOT_ONE_TIME));
    Direction side =
        terms.areSides(times.greater(), times.lesser()) ? Direction.BACKWARD : Direction.FORWARD;
    boolean exact = nearest ? !(first instanceof Not) : times.orEqual();
    // The nearest join with exact matches has a tolerance or TRUE, and no comparison before it.
    for (Expression bound : asOf.subList(nearest && exact ? 0 : 1, asOf.size())) {
      terms.addBound(bound);
    }
    if (join.condition().isDefined()) {
      for (Expression term : Conditions.split(join.condition().get())) {
        terms.add(term);
      }
    }
    requireSteadyClocks(join.orderExpression());
    terms.requireSortable(List.of());
    Search search =
        new Search(
            nearest ? Direction.NEAREST : side, exact, !(join.joinType() instanceof LeftOuter$));
    return terms.join(times.origin(side), times.sought(side), List.of(), search);
  }

  /**
   * Spark subtracts timestamps as the session's clocks show them. When those go back, a later
   * timestamp can seem farther away than an earlier one, which a search in order would miss.
   */
  static void requireSteadyClocks(Expression distance) throws Declined {
    for (Expression node : Trees.all(distance).toList()) {
      if (node instanceof SubtractTimestamps difference
          && difference.left().dataType() instanceof TimestampType) {
        ZoneId zone = difference.zoneId();
        if (!zone.getRules().isFixedOffset()) {
          throw new Declined(
              "Spark measures the distance by the clocks of %s, which change. Set spark.sql.session.timeZone to UTC, or use gpu_asof"
                  .formatted(zone));
        }
      }
    }
  }
}
