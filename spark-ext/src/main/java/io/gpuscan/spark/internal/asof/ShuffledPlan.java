package io.gpuscan.spark.internal.asof;

import io.gpuscan.arrow.internal.function.Look;
import io.gpuscan.spark.internal.asof.MergedRows.Place;
import io.gpuscan.spark.internal.config.Setting;
import io.gpuscan.spark.internal.config.Settings;
import io.gpuscan.spark.internal.plan.WindowRules;
import io.gpuscan.spark.internal.rerun.Rerun;
import io.gpuscan.spark.internal.shim.Windows;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.spark.sql.catalyst.expressions.And;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.AttributeSet;
import org.apache.spark.sql.catalyst.expressions.EqualNullSafe;
import org.apache.spark.sql.catalyst.expressions.ExprId;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.MonotonicallyIncreasingID;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.internal.SQLConf;

/**
 * An as-of join as a window over the rows of both sides. So it has the window's shuffle, sort and
 * gather, and its ways with hot keys and with too little memory.
 */
final class ShuffledPlan {
  private ShuffledPlan() {}

  /**
   * Gives the columns of the join that are read.
   *
   * @param query the whole query that holds the join
   */
  static LogicalPlan of(ClosestJoin join, AttributeSet read, LogicalPlan query) {
    List<Look> looks = join.search().looks();
    List<SortOrder> ties = new ArrayList<>(join.ties());
    if (Rerun.expected(join.right(), query).keepsOrder()
        && !Rerun.expected(join.left(), query).keepsOrder()) {
      // The window would take all its rows for unordered, and order a split key's ties by value.
      ties.add(Columns.order(new MonotonicallyIncreasingID(), true, true));
    }
    MergedRows rows =
        new MergedRows(
            join, looks.stream().map(ShuffledPlan::place).collect(Collectors.toSet()), ties);
    Map<ExprId, Expression> lefts = new HashMap<>();
    Choice.inputs(join, join.left(), read)
        .forEach(column -> lefts.put(column.exprId(), rows.ofLeft(column)));
    List<Attribute> rights = Choice.inputs(join, join.right(), read);
    boolean accelerated =
        Settings.of(SQLConf.get()).flag(Setting.ENABLED)
            && rows.keys().stream().allMatch(key -> WindowRules.canSort(key.dataType()));
    List<FilledRow> candidates =
        looks.stream()
            .map(look -> new FilledRow(join, rows, look, place(look), rights, accelerated))
            .toList();
    List<NamedExpression> calls =
        candidates.stream().flatMap(candidate -> candidate.calls().stream()).toList();
    Expression kept = rows.isLeft();
    if (rights.isEmpty()) {
      // It passes every row. Spark would drop a window that nothing reads, and its partitions too.
      Expression exists = candidates.get(0).exists();
      kept = new And(kept, new EqualNullSafe(exists, exists));
    }
    LogicalPlan filled =
        new Filter(kept, Windows.of(calls, rows.keys(), rows.order(), rows.plan()));
    return new Choice(join, rows.time(), lefts, candidates).project(read, filled);
  }

  /** Where the right rows must sort among the left rows of their time. */
  private static Place place(Look look) {
    return look == Look.AT_OR_BEFORE || look == Look.AFTER ? Place.BEFORE_LEFT : Place.AFTER_LEFT;
  }
}
