package io.gpuscan.spark.internal.plan;

import static io.gpuscan.sql.internal.interop.Scala.list;
import static io.gpuscan.sql.internal.interop.Scala.seq;

import io.gpuscan.spark.internal.config.Setting;
import io.gpuscan.spark.internal.config.Settings;
import io.gpuscan.sql.internal.interop.Scala;
import io.gpuscan.sql.internal.interop.Trees;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.catalyst.plans.logical.Window;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.execution.SortExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.window.WindowExecBase;

/**
 * Replaces the shuffle and the sort under a window that Spark evaluates, as for a pandas UDF, with
 * our operator and no functions. {@link AbsorbExchange} then gives that its shuffle, and keeps each
 * key whole, since Spark's window asks for that.
 */
final class SortForSpark extends Rule<SparkPlan> {
  @Override
  public SparkPlan apply(SparkPlan plan) {
    Settings settings = Settings.of(conf());
    boolean wanted =
        Trees.all(plan).anyMatch(WindowExecBase.class::isInstance)
            && settings.flag(Setting.ENABLED)
            && settings.flag(Setting.REWRITE_BUILTINS);
    return wanted ? rewrite(plan) : plan;
  }

  private static SparkPlan rewrite(SparkPlan original) {
    SparkPlan plan = Trees.mapChildren(original, SortForSpark::rewrite);
    if (!(plan instanceof WindowExecBase stock
        && stock.child() instanceof SortExec sort
        && suits(sort))) {
      return plan;
    }
    return logical(plan, stock)
        .<SparkPlan>map(
            window ->
                PrefixScanExec.of(
                    List.of(),
                    List.of(),
                    window,
                    Optional.empty(),
                    Placement.IN_PLACE,
                    sort.child()))
        // The query may have sorted by more keys itself, to give the ties an order.
        .filter(ours -> ours.outputOrdering().equals(sort.sortOrder()))
        .map(ours -> Trees.mapChildren(plan, unused -> ours))
        .orElse(plan);
  }

  /** Over rows that need no shuffle, our sort does not repay the copying to columns and back. */
  private static boolean suits(SortExec sort) {
    return AbsorbExchange.isRequired(sort.child())
        && !TableLayout.varying(seq(sort.sortOrder())).isEmpty()
        && list(sort.sortOrder()).stream().allMatch(key -> KeyColumns.canEncode(key.dataType()));
  }

  /** Spark's link may lead to a node above the one that an operator was planned from. */
  private static Optional<Window> logical(SparkPlan plan, WindowExecBase stock) {
    return Scala.optional(plan.logicalLink()).stream()
        .flatMap(Trees::all)
        .filter(Window.class::isInstance)
        .map(Window.class::cast)
        .filter(
            window ->
                list(stock.windowExpression()).stream()
                    .anyMatch(window.windowOutputSet()::contains))
        .findFirst();
  }
}
