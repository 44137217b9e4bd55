package io.gpuscan.spark.internal.asof;

import static io.gpuscan.sql.internal.interop.Scala.list;

import io.gpuscan.spark.internal.asof.ClosestJoin.Search;
import io.gpuscan.sql.internal.asof.AsOfMatch;
import io.gpuscan.sql.internal.interop.Errors;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.InnerLike;
import org.apache.spark.sql.catalyst.plans.LeftOuter$;
import org.apache.spark.sql.catalyst.plans.logical.Join;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;

/** Reads a join whose condition calls {@code gpu_asof}. */
final class OwnForm {
  private OwnForm() {}

  static boolean isIn(LogicalPlan node) {
    return list(node.expressions()).stream()
        .anyMatch(expression -> Conditions.holds(expression, AsOfMatch.class));
  }

  /** Spark has nothing to fall back on, so what cannot be run is an analysis error. */
  static ClosestJoin read(LogicalPlan node) {
    if (!(node instanceof Join join)) {
      throw AsOfMatch.misplaced();
    }
    List<Expression> terms = Conditions.split(join.condition().get());
    List<Expression> calls =
        terms.stream().filter(term -> Conditions.holds(term, AsOfMatch.class)).toList();
    if (calls.size() != 1 || !(calls.get(0) instanceof AsOfMatch match)) {
      throw AsOfMatch.misplaced();
    }
    try {
      boolean inner = join.joinType() instanceof InnerLike;
      if (!inner && !(join.joinType() instanceof LeftOuter$)) {
        throw new Declined("the join must be LEFT or INNER, but is " + join.joinType().sql());
      } else if (Conditions.isCorrelated(join)) {
        throw new Declined(
            "the join reads a column of an enclosing query. Apply that condition to its result");
      }
      JoinTerms sorted = new JoinTerms(join.left(), join.right());
      for (Expression term : terms) {
        if (term != match) {
          sorted.add(term);
        }
      }
      if (match.bound().isPresent()) {
        sorted.addBound(match.bound().get());
      }
      return sorted.join(
          match.leftTime(),
          match.rightTime(),
          List.of(),
          new Search(match.direction(), match.allowsExactMatches(), inner));
    } catch (Declined declined) {
      throw Errors.analysis(AsOfMatch.NAME, declined.getMessage() + ".");
    }
  }
}
