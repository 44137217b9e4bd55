package io.gpuscan.spark.internal.report;

import io.gpuscan.spark.internal.plan.WrittenCall;
import io.gpuscan.sql.internal.ReportRequest;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.spark.sql.catalyst.plans.logical.AnalysisHelper$;
import org.apache.spark.sql.catalyst.plans.logical.LocalRelation$;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.UnresolvedHint;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.Metadata;
import org.apache.spark.sql.types.MetadataBuilder;
import org.apache.spark.sql.types.StructType;

/** Answers a {@link ReportRequest}, and brings the rest of this package into a session. */
public final class ReportRules extends Rule<LogicalPlan> {
  private final SparkSession session;

  private ReportRules(SparkSession session) {
    this.session = session;
  }

  public static void inject(SparkSessionExtensions extensions) {
    extensions.injectPostHocResolutionRule(session -> WrittenCall.noting());
    // Spark drops the hints that it does not know only after these rules.
    extensions.injectPostHocResolutionRule(ReportRules::new);
    extensions.injectPlannerStrategy(PlanWatcher::new);
  }

  @Override
  public LogicalPlan apply(LogicalPlan plan) {
    if (!(plan instanceof UnresolvedHint hint
        && hint.name().equals(ReportRequest.HINT)
        && hint.child().resolved())) {
      return plan;
    }
    Report report =
        AnalysisHelper$.MODULE$.allowInvokingTransformsInAnalyzer(
            () -> new Reporter(session).report(hint.child()));
    Metadata forms =
        new MetadataBuilder()
            .putString(ReportRequest.TEXT, report.text())
            .putString(ReportRequest.HTML, report.html())
            .build();
    return LocalRelation$.MODULE$.apply(
        new StructType().add("report", DataTypes.StringType, true, forms));
  }
}
