package io.gpuscan.sql.internal.window;

import static io.gpuscan.sql.internal.interop.Scala.list;

import io.gpuscan.sql.internal.interop.Errors;
import io.gpuscan.sql.internal.interop.Trees;
import org.apache.spark.sql.catalyst.expressions.CurrentRow$;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.RangeFrame$;
import org.apache.spark.sql.catalyst.expressions.SpecifiedWindowFrame;
import org.apache.spark.sql.catalyst.expressions.UnboundedFollowing$;
import org.apache.spark.sql.catalyst.expressions.UnboundedPreceding$;
import org.apache.spark.sql.catalyst.expressions.UnresolvedWindowExpression;
import org.apache.spark.sql.catalyst.expressions.WindowExpression;
import org.apache.spark.sql.catalyst.expressions.WindowSpecDefinition;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateExpression;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Window;
import org.apache.spark.sql.catalyst.rules.Rule;

/**
 * Refuses a window function with no OVER, no ORDER BY, or a frame that it cannot take. It runs
 * before Spark's own checks, which would blame a missing GROUP BY.
 */
public final class CheckWindowCalls extends Rule<LogicalPlan> {
  /**
   * The frame that Spark has already filled in for an ordered window that was written with none.
   */
  private static final SpecifiedWindowFrame DEFAULT_FRAME =
      new SpecifiedWindowFrame(
          RangeFrame$.MODULE$, UnboundedPreceding$.MODULE$, CurrentRow$.MODULE$);

  @Override
  public LogicalPlan apply(LogicalPlan plan) {
    if (!plan.analyzed()) {
      list(plan.expressions()).forEach(CheckWindowCalls::check);
      if (plan instanceof Window && plan.isStreaming()) {
        list(plan.expressions()).forEach(CheckWindowCalls::refuseOnAStream);
      }
      list(plan.children()).forEach(this::apply);
    }
    return plan;
  }

  private static void check(Expression expression) {
    Expression checked = expression;
    if (expression instanceof UnresolvedWindowExpression) {
      return;
    } else if (expression instanceof WindowExpression window
        && window.windowFunction() instanceof AggregateExpression aggregate
        && aggregate.aggregateFunction() instanceof ScanAggregate call) {
      checkWindow(call, window.windowSpec());
      // Spark 4.1 refuses FILTER itself. Where it is allowed, rowByRow would silently drop it.
      if (call instanceof VaryingLag && aggregate.filter().isDefined()) {
        throw Errors.analysis(
            call.prettyName(), "this function takes no filter. Choose the rows with WHERE.");
      }
      checked = aggregate.aggregateFunction();
    } else if (expression instanceof ScanAggregate call) {
      throw Errors.analysis(
          call.prettyName(),
          "this is a window function and needs an OVER clause, as in %s(...) OVER (ORDER BY t)."
              .formatted(call.prettyName()));
    }
    list(checked.children()).forEach(CheckWindowCalls::check);
  }

  /** Spark would refuse it too, but only when the stream starts, and with no way out. */
  private static void refuseOnAStream(Expression column) {
    for (Expression node : Trees.all(column).toList()) {
      if (node instanceof ScanAggregate call) {
        throw Errors.analysis(
            call.prettyName(),
            "Spark allows no window with OVER on a streaming DataFrame. Compute it on each micro-batch, inside writeStream.foreachBatch.");
      }
    }
  }

  private static void checkWindow(ScanAggregate call, WindowSpecDefinition window) {
    if (call.needsOrder() && window.orderSpec().isEmpty()) {
      throw Errors.analysis(
          call.prettyName(), "the window has no order. Add ORDER BY inside the OVER clause.");
    }
    if (call.frames() == ScanAggregate.Frames.NONE
        && window.frameSpecification() instanceof SpecifiedWindowFrame frame
        && !frame.equals(DEFAULT_FRAME)) {
      throw Errors.analysis(
          call.prettyName(),
          "this function reads the whole key, so it takes no frame. Remove %s."
              .formatted(frame.sql()));
    }
    if (call.frames() == ScanAggregate.Frames.FORWARD
        && window.frameSpecification() instanceof SpecifiedWindowFrame frame
        && frame.upper() instanceof UnboundedFollowing$
        && !(frame.lower() instanceof UnboundedPreceding$)) {
      throw Errors.analysis(
          call.prettyName(),
          "the result depends on order, so it does not take the reverse frame %s. To run from the last row, use ORDER BY ... DESC with a forward frame."
              .formatted(frame.sql()));
    }
  }
}
