package io.gpuscan.spark.internal.asof;

import static io.gpuscan.sql.internal.interop.Scala.seq;

import io.gpuscan.spark.internal.plan.NotAcceleratedExec;
import io.gpuscan.sql.internal.interop.Trees;
import java.util.List;
import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.SparkStrategy;
import scala.collection.immutable.Seq;
import scala.runtime.BoxedUnit;

/** Brings the as-of join into Spark's analysis and planning. */
public final class AsOfRules extends SparkStrategy {
  private AsOfRules() {}

  public static void inject(SparkSessionExtensions extensions) {
    extensions.injectCheckRule(session -> AsOfRules::check);
    extensions.injectPlanNormalizationRule(session -> new FindJoins());
    extensions.injectOptimizerRule(session -> new PushFilters());
    extensions.injectOptimizerRule(session -> new PushLimits());
    extensions.injectPreCBORule(session -> new ChoosePlans());
    extensions.injectPlannerStrategy(session -> new AsOfRules());
  }

  /** Raises the errors of a join when it is written, and not only when it is run. */
  private static BoxedUnit check(LogicalPlan query) {
    Trees.all(query).filter(OwnForm::isIn).forEach(OwnForm::read);
    return BoxedUnit.UNIT;
  }

  @Override
  public Seq<SparkPlan> apply(LogicalPlan plan) {
    if (plan instanceof Lookup lookup) {
      return seq(List.of(lookup.physical(this::planLater)));
    }
    return seq(
        plan instanceof LeftToSpark marker
            ? List.<SparkPlan>of(
                new NotAcceleratedExec(marker.reason(), planLater(marker.children().head())))
            : List.<SparkPlan>of());
  }
}
