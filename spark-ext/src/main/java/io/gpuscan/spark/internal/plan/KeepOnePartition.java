package io.gpuscan.spark.internal.plan;

import static io.gpuscan.sql.internal.interop.Scala.list;

import io.gpuscan.arrow.internal.function.WindowSpec;
import io.gpuscan.arrow.internal.stitch.Needs;
import io.gpuscan.spark.internal.config.Setting;
import io.gpuscan.spark.internal.config.Settings;
import io.gpuscan.spark.internal.rerun.Drift;
import io.gpuscan.spark.internal.rerun.Rerun;
import io.gpuscan.spark.internal.spread.Ties;
import io.gpuscan.sql.internal.interop.Trees;
import io.gpuscan.sql.internal.window.ScanAggregate;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.ExprId;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.RankLike;
import org.apache.spark.sql.catalyst.expressions.RowNumber;
import org.apache.spark.sql.catalyst.expressions.WindowExpression;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Window;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.catalyst.trees.TreeNodeTag;

/**
 * Whether a window with no partition keys can be spread may depend on which of its columns are
 * read: one function that stays with Spark is enough to put it in one partition. Where {@link
 * PartitionObservers} would see that difference, every use of the window must keep Spark's one
 * partition. This rule decides that before the optimiser prunes any column.
 */
final class KeepOnePartition extends Rule<LogicalPlan> {
  /** The mark goes on a window's calls, because the optimiser replaces the window node itself. */
  private static final TreeNodeTag<Boolean> MARK = new TreeNodeTag<>("gpuscan.onePartition");

  @Override
  public LogicalPlan apply(LogicalPlan query) {
    List<LogicalPlan> nodes =
        Stream.concat(Stream.of(query), list(query.subqueriesAll()).stream())
            .flatMap(Trees::all)
            .toList();
    List<Window> global =
        nodes.stream()
            .filter(node -> node instanceof Window window && window.partitionSpec().isEmpty())
            .map(Window.class::cast)
            .toList();
    // Mark all of them or none: a window that stays in one partition keeps the next there too.
    if (!global.isEmpty()
        && Settings.of(conf()).flag(Setting.ENABLED)
        && nodes.stream().anyMatch(PartitionObservers::isOne)
        && (boundsARank(global, nodes)
            || !global.stream().allMatch(window -> alwaysSpreads(window, query)))) {
      global.stream()
          .flatMap(KeepOnePartition::calls)
          .forEach(call -> call.setTagValue(MARK, true));
    }
    return query;
  }

  static boolean keeps(Window window) {
    return calls(window).anyMatch(call -> call.getTagValue(MARK).isDefined());
  }

  private boolean alwaysSpreads(Window window, LogicalPlan query) {
    boolean taken =
        Settings.of(conf()).flag(Setting.REWRITE_BUILTINS)
            || calls(window).allMatch(call -> Translator.function(call) instanceof ScanAggregate);
    WindowSplit split = new WindowSplit(window, conf());
    if (!taken || !split.stock().isEmpty()) {
      return false;
    }
    Rerun input = Rerun.expected(window.child(), query);
    return input.keeps(list(window.orderSpec()).stream())
        && input.drift(list(window.references().toSeq()).stream()) != Drift.ANY
        && (input.keepsOrder() || Ties.breakers(split.functions()).isEmpty())
        && new Needs(new WindowSpec(List.of(), null, split.functions(), List.of())).allowSplit();
  }

  /**
   * Whether a filter reads the rank of one of these windows. Spark may turn that filter into a
   * LIMIT, depending on the window's other functions, so the partitions could vary with the columns
   * read.
   */
  private static boolean boundsARank(List<Window> windows, List<LogicalPlan> nodes) {
    Set<ExprId> ranks = new HashSet<>();
    Predicate<Expression> readsRank =
        expression ->
            list(expression.references().toSeq()).stream()
                .anyMatch(column -> ranks.contains(column.exprId()));
    List<ExprId> found =
        aliases(windows, alias -> Trees.all(alias).anyMatch(KeepOnePartition::isRank));
    // Follow each rank through the aliases that rename it or compute from it.
    while (ranks.addAll(found)) {
      found = aliases(nodes, readsRank);
    }
    return nodes.stream()
        .anyMatch(node -> node instanceof Filter filter && readsRank.test(filter.condition()));
  }

  private static List<ExprId> aliases(
      List<? extends LogicalPlan> nodes, Predicate<Expression> chosen) {
    return nodes.stream()
        .flatMap(node -> list(node.expressions()).stream())
        .filter(expression -> expression instanceof Alias && chosen.test(expression))
        .map(alias -> ((Alias) alias).exprId())
        .toList();
  }

  private static boolean isRank(Expression function) {
    return function instanceof RowNumber || function instanceof RankLike;
  }

  private static Stream<WindowExpression> calls(Window window) {
    return list(window.expressions()).stream()
        .flatMap(Trees::all)
        .filter(WindowExpression.class::isInstance)
        .map(WindowExpression.class::cast);
  }
}
