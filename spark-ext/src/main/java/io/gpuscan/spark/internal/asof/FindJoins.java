package io.gpuscan.spark.internal.asof;

import io.gpuscan.spark.internal.config.Setting;
import io.gpuscan.spark.internal.config.Settings;
import java.util.Optional;
import org.apache.spark.sql.catalyst.plans.logical.AsOfJoin;
import org.apache.spark.sql.catalyst.plans.logical.Join;
import org.apache.spark.sql.catalyst.plans.logical.LateralJoin;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.rules.Rule;
import scala.runtime.AbstractPartialFunction;

/**
 * Finds the as-of joins of an analysed query. It must run before the optimiser, whose first rules
 * turn Spark's own forms into joins of each row with every earlier one.
 */
final class FindJoins extends Rule<LogicalPlan> {
  @Override
  public LogicalPlan apply(LogicalPlan query) {
    Settings settings = Settings.of(conf());
    boolean builtins = settings.flag(Setting.ENABLED) && settings.flag(Setting.REWRITE_BUILTINS);
    return query.transformUpWithSubqueries(
        new AbstractPartialFunction<LogicalPlan, LogicalPlan>() {
          @Override
          public boolean isDefinedAt(LogicalPlan node) {
            return node instanceof Join
                ? OwnForm.isIn(node)
                : builtins && (node instanceof AsOfJoin || node instanceof LateralJoin);
          }

          @Override
          public LogicalPlan apply(LogicalPlan node) {
            return node instanceof Join ? OwnForm.read(node) : builtin(node);
          }

          @Override
          @SuppressWarnings("unchecked")
          public <A extends LogicalPlan, B> B applyOrElse(A node, scala.Function1<A, B> otherwise) {
            return isDefinedAt(node) ? (B) apply(node) : otherwise.apply(node);
          }
        });
  }

  private static LogicalPlan builtin(LogicalPlan node) {
    // Spark can take a subquery's outer references only through operators that it knows.
    if (Conditions.isCorrelated(node) || node.isStreaming()) {
      return node;
    }
    try {
      return readBuiltin(node).orElse(node);
    } catch (Declined declined) {
      return new LeftToSpark("as-of join: " + declined.getMessage(), node);
    }
  }

  /**
   * Our form of one of Spark's own as-of joins. Empty if the node is not one of those.
   *
   * @throws Declined if it is one that we cannot run
   */
  static Optional<LogicalPlan> readBuiltin(LogicalPlan node) throws Declined {
    if (node instanceof AsOfJoin join) {
      return Optional.of(SparksForm.read(join));
    }
    return node instanceof LateralJoin join ? LateralForm.read(join) : Optional.empty();
  }
}
