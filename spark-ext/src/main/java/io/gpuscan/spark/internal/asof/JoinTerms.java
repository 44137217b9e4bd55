package io.gpuscan.spark.internal.asof;

import static io.gpuscan.sql.internal.interop.Scala.list;
import static io.gpuscan.sql.internal.interop.Scala.seq;

import io.gpuscan.spark.internal.asof.ClosestJoin.Search;
import io.gpuscan.spark.internal.plan.WindowRules;
import io.gpuscan.sql.internal.asof.Times;
import io.gpuscan.sql.internal.interop.Scala;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.EqualNullSafe;
import org.apache.spark.sql.catalyst.expressions.EqualTo;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.IsNotNull;
import org.apache.spark.sql.catalyst.expressions.PlanExpression;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.optimizer.EliminateResolvedHint$;
import org.apache.spark.sql.catalyst.plans.logical.BROADCAST$;
import org.apache.spark.sql.catalyst.plans.logical.HintInfo;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;

/** Sorts the terms of an as-of join's condition into keys, filters and bounds, and builds it. */
final class JoinTerms {
  private final LogicalPlan left;
  private final LogicalPlan right;
  private final List<Expression> leftKeys = new ArrayList<>();
  private final List<Expression> rightKeys = new ArrayList<>();
  private final List<Expression> rightFilters = new ArrayList<>();
  private final List<Expression> bounds = new ArrayList<>();

  JoinTerms(LogicalPlan left, LogicalPlan right) throws Declined {
    if (left.isStreaming() || right.isStreaming()) {
      throw new Declined("a side is a stream. Join each micro-batch in foreachBatch");
    }
    this.left = left;
    this.right = right;
  }

  /** Takes a term that reads one side, or that equates the two. */
  void add(Expression term) throws Declined {
    check(term);
    if (Conditions.readsOnly(term, right)) {
      rightFilters.add(term);
    } else if (Conditions.readsOnly(term, left)) {
      bounds.add(term);
    } else if (!(term instanceof EqualTo || term instanceof EqualNullSafe)
        || !(addKey(term, term.children().head(), term.children().last())
            || addKey(term, term.children().last(), term.children().head()))) {
      throw new Declined(
          "the condition %s reads both sides, and is not an equality between them. Filter the result by it, or join once for each case"
              .formatted(term.sql()));
    }
  }

  private boolean addKey(Expression equality, Expression leftKey, Expression rightKey) {
    if (!areSides(leftKey, rightKey)) {
      return false;
    }
    leftKeys.add(leftKey);
    rightKeys.add(rightKey);
    if (equality instanceof EqualTo) {
      rightFilters.add(new IsNotNull(rightKey));
    }
    return true;
  }

  /** Takes a term that, if it fails for a right row, also fails for all that are farther away. */
  void addBound(Expression term) throws Declined {
    check(term);
    bounds.add(term);
  }

  /** Whether the first reads only the left side, and the second only the right. */
  boolean areSides(Expression ofLeft, Expression ofRight) {
    return Conditions.readsOnly(ofLeft, left) && Conditions.readsOnly(ofRight, right);
  }

  /** Spark's own joins are taken only if our operator can sort them. */
  void requireSortable(List<SortOrder> ties) throws Declined {
    for (Expression key :
        Stream.concat(leftKeys.stream(), ties.stream().map(SortOrder::child)).toList()) {
      if (!WindowRules.canSort(key.dataType())) {
        throw new Declined(
            "the key %s has type %s, which the extension cannot sort. Use numbers, strings, dates or structs of those, such as the elements of an array"
                .formatted(key.sql(), key.dataType().sql()));
      }
    }
  }

  ClosestJoin join(Expression leftTime, Expression rightTime, List<SortOrder> ties, Search search)
      throws Declined {
    if (!areSides(leftTime, rightTime)) {
      throw new Declined(
          "the time %s must read only the left side, and %s only the right"
              .formatted(leftTime.sql(), rightTime.sql()));
    } else if (!Times.isTime(leftTime.dataType())) {
      throw new Declined(
          "the time %s has type %s. Cast it to a number, a date or a timestamp"
              .formatted(leftTime.sql(), leftTime.dataType().sql()));
    }
    check(leftTime);
    check(rightTime);
    for (SortOrder tie : ties) {
      check(tie.child());
    }
    var hinted = EliminateResolvedHint$.MODULE$.extractHintsFromPlan(right);
    return new ClosestJoin(
        left,
        Conditions.filter(with(rightFilters, new IsNotNull(rightTime)), hinted._1()),
        seq(with(leftKeys, leftTime)),
        seq(with(rightKeys, rightTime)),
        seq(ties),
        Conditions.all(bounds),
        search,
        hint(list(hinted._2())));
  }

  private static ClosestJoin.Hint hint(List<HintInfo> hints) {
    return hints.stream()
        .flatMap(info -> Scala.optional(info.strategy()).stream())
        .findFirst()
        .map(
            strategy ->
                strategy instanceof BROADCAST$
                    ? ClosestJoin.Hint.BROADCAST
                    : ClosestJoin.Hint.SHUFFLE)
        .orElse(ClosestJoin.Hint.NONE);
  }

  private static List<Expression> with(List<Expression> first, Expression last) {
    return Stream.concat(first.stream(), Stream.of(last)).toList();
  }

  /** A term is evaluated once for each row, and not for each pair, and perhaps twice. */
  private static void check(Expression term) throws Declined {
    if (!term.deterministic() || Conditions.holds(term, PlanExpression.class)) {
      throw new Declined(
          "%s has a subquery or is not deterministic. Compute it as a column before the join"
              .formatted(term.sql()));
    }
  }
}
