package io.gpuscan.spark.internal.asof;

import static io.gpuscan.sql.internal.interop.Scala.list;

import io.gpuscan.spark.internal.asof.MergedRows.Place;
import io.gpuscan.spark.internal.config.Setting;
import io.gpuscan.spark.internal.config.Settings;
import io.gpuscan.spark.internal.plan.WindowRules;
import io.gpuscan.spark.internal.rerun.Rerun;
import io.gpuscan.spark.internal.shim.Windows;
import io.gpuscan.sql.internal.asof.Direction;
import io.gpuscan.sql.internal.interop.Trees;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.AttributeSet;
import org.apache.spark.sql.catalyst.expressions.ExprId;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.MonotonicallyIncreasingID;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.rules.Rule;

/**
 * Replaces each as-of join by a window over the rows of both sides. So the join has the window's
 * shuffle, sort and gather, and its ways with hot keys and with too little memory.
 *
 * <p>It runs once Spark has moved filters and pruned columns, which it could not do for the window.
 */
final class JoinAsWindow extends Rule<LogicalPlan> {
  @Override
  public LogicalPlan apply(LogicalPlan query) {
    return Trees.all(query).anyMatch(ClosestJoin.class::isInstance)
        ? rewrite(query, query.outputSet(), query)
        : query;
  }

  private LogicalPlan rewrite(LogicalPlan plan, AttributeSet read, LogicalPlan query) {
    LogicalPlan rewritten =
        Trees.mapChildren(
            plan,
            child -> {
              AttributeSet below =
                  plan instanceof Filter ? read.$plus$plus(plan.references()) : child.outputSet();
              return rewrite(child, plan instanceof Project ? plan.references() : below, query);
            });
    return rewritten instanceof ClosestJoin join ? window(join, read, query) : rewritten;
  }

  private LogicalPlan window(ClosestJoin join, AttributeSet read, LogicalPlan query) {
    ClosestJoin.Search search = join.search();
    if (!search.inner() && read.intersect(join.right().outputSet()).isEmpty()) {
      return join.left();
    }
    Map<Direction, Place> looks = looks(search);
    List<SortOrder> ties = new ArrayList<>(join.ties());
    if (Rerun.expected(join.right(), query).keepsOrder()
        && !Rerun.expected(join.left(), query).keepsOrder()) {
      // The window would take all its rows for unordered, and order a split key's ties by value.
      ties.add(Columns.order(new MonotonicallyIncreasingID(), true, true));
    }
    MergedRows rows = new MergedRows(join, Set.copyOf(looks.values()), ties);
    AttributeSet needed = read.$plus$plus(join.bound().references());
    Map<ExprId, Expression> lefts = new HashMap<>();
    among(join.left(), needed).forEach(column -> lefts.put(column.exprId(), rows.ofLeft(column)));
    List<Attribute> rights =
        among(
            join.right(),
            looks.size() > 1 ? needed.$plus$plus(join.rightTime().references()) : needed);
    boolean accelerated =
        Settings.of(conf()).flag(Setting.ENABLED)
            && rows.keys().stream().allMatch(key -> WindowRules.canSort(key.dataType()));
    List<Candidate> candidates = new ArrayList<>();
    looks.forEach(
        (direction, place) ->
            candidates.add(new Candidate(join, rows, direction, place, rights, accelerated)));
    List<NamedExpression> calls =
        candidates.stream().flatMap(candidate -> candidate.calls().stream()).toList();
    LogicalPlan filled =
        new Filter(rows.isLeft(), Windows.of(calls, rows.keys(), rows.order(), rows.plan()));
    return new Choice(join, rows.time(), lefts, candidates).project(among(join, read), filled);
  }

  /**
   * For each direction to look in, where the right rows must sort among left rows of their time.
   */
  private static Map<Direction, Place> looks(ClosestJoin.Search search) {
    Map<Direction, Place> looks = new EnumMap<>(Direction.class);
    if (search.direction() != Direction.FORWARD) {
      looks.put(Direction.BACKWARD, search.exact() ? Place.BEFORE_LEFT : Place.AFTER_LEFT);
    }
    if (search.direction() != Direction.BACKWARD) {
      // The nearest join finds an equal time by looking backward.
      boolean exact = search.exact() && search.direction() == Direction.FORWARD;
      looks.put(Direction.FORWARD, exact ? Place.AFTER_LEFT : Place.BEFORE_LEFT);
    }
    return looks;
  }

  private static List<Attribute> among(LogicalPlan plan, AttributeSet wanted) {
    return list(plan.output()).stream().filter(wanted::contains).distinct().toList();
  }
}
