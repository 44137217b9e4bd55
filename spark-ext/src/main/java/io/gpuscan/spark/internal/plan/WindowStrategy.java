package io.gpuscan.spark.internal.plan;

import static io.gpuscan.sql.internal.interop.Scala.list;
import static io.gpuscan.sql.internal.interop.Scala.seq;

import io.gpuscan.spark.internal.config.Setting;
import io.gpuscan.spark.internal.config.Settings;
import io.gpuscan.sql.internal.interop.Scala;
import io.gpuscan.sql.internal.interop.Trees;
import io.gpuscan.sql.internal.window.Placeholder;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.EqualNullSafe;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.LessThanOrEqual;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.PythonFuncExpression;
import org.apache.spark.sql.catalyst.plans.logical.LocalLimit;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.RepartitionByExpression;
import org.apache.spark.sql.catalyst.plans.logical.ReturnAnswer;
import org.apache.spark.sql.catalyst.plans.logical.Window;
import org.apache.spark.sql.catalyst.trees.TreeNodeTag;
import org.apache.spark.sql.execution.FilterExec;
import org.apache.spark.sql.execution.ProjectExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.SparkStrategy;
import org.apache.spark.sql.execution.window.WindowExec;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.DataTypes;
import scala.collection.immutable.Seq;

/** Plans a window that has scans. {@link AbsorbExchange} finishes the job. */
public final class WindowStrategy extends SparkStrategy {
  /** Marks a window whose partitions the user asked for, with a repartition above it. */
  static final TreeNodeTag<Boolean> KEEPS_PARTITIONS = new TreeNodeTag<>("gpuscan.keepsPartitions");

  @Override
  public Seq<SparkPlan> apply(LogicalPlan plan) {
    if (plan instanceof ReturnAnswer) {
      PartitionObservers.markWindows(plan);
    }
    if (plan instanceof RepartitionByExpression) {
      // Spark drops that shuffle if the window's partitions match, and leaves no trace of it.
      Trees.all(plan)
          .filter(Window.class::isInstance)
          .forEach(window -> window.setTagValue(KEEPS_PARTITIONS, true));
    }
    if (plan instanceof LocalLimit limit
        && limit.child() instanceof Window window
        && limit.limitExpr() instanceof Literal literal
        && literal.value() instanceof Integer rows
        && rows <= SQLConf.get().windowGroupLimitThreshold()) {
      return seq(plan(window, OptionalInt.of(rows)).stream().toList());
    }
    return seq(
        plan instanceof Window window
            ? plan(window, OptionalInt.empty()).stream().toList()
            : List.of());
  }

  /** Given a number of rows, the plan has just the first so many, or there is no plan. */
  private Optional<SparkPlan> plan(Window window, OptionalInt rows) {
    Settings settings = Settings.of(SQLConf.get());
    boolean python =
        list(window.expressions()).stream()
            .flatMap(Trees::all)
            .anyMatch(PythonFuncExpression.class::isInstance);
    if (!settings.flag(Setting.ENABLED) || python) {
      return rows.isPresent() ? Optional.empty() : withoutScans(window).or(() -> inPython(window));
    }
    WindowSplit split = new WindowSplit(window, SQLConf.get());
    if (split.calls().isEmpty() && split.reasons().isEmpty()) {
      return Optional.empty();
    }
    Optional<RankLimit> limit =
        rows.isPresent()
            ? RankLimit.above(window, split.calls(), rows.getAsInt())
            : RankLimit.below(window, split.calls());
    if (rows.isPresent() && limit.isEmpty()) {
      return Optional.empty();
    }
    boolean cutsFirst =
        limit.isPresent() && (rows.isPresent() || !RankLimit.toleratesLosers(window));
    SparkPlan plan =
        cutsFirst
            ? winners(window, limit.get())
            : planLater(limit.map(RankLimit::input).orElse(window.child()));
    if (!split.calls().isEmpty()) {
      // A window with keys starts by asking for Spark's exchange, so that later operators can plan
      // on its partitions. One without must not, or they would plan on a single partition.
      boolean spread = window.partitionSpec().isEmpty() && split.stock().isEmpty() && !cutsFirst;
      plan =
          PrefixScanExec.of(
              split.calls(),
              split.callResults(),
              window,
              cutsFirst ? Optional.empty() : limit.map(RankLimit::topK),
              spread ? spreadPlacement(window) : Placement.IN_PLACE,
              plan);
    }
    for (Expression value : split.mayFail()) {
      // It passes every row. A projection would skip the rows that a later filter drops.
      plan = new FilterExec(new EqualNullSafe(value, value), plan);
    }
    if (!split.stock().isEmpty()) {
      plan = rowByRow(split.stock(), window, plan);
    }
    if (!split.reasons().isEmpty()) {
      plan = new NotAcceleratedExec(String.join("; ", split.reasons()), plan);
    }
    List<NamedExpression> columns = new ArrayList<>(list(window.child().output()));
    columns.addAll(split.results());
    return Optional.of(
        list(plan.output()).equals(columns) ? plan : new ProjectExec(seq(columns), plan));
  }

  private static Placement spreadPlacement(Window window) {
    if (!PartitionObservers.see(window)) {
      return Placement.SPREAD;
    }
    return KeepOnePartition.keeps(window) ? Placement.IN_PLACE : Placement.REPEATABLE;
  }

  /** Spark plans such a window itself, unless it has a call that must be rewritten. */
  private Optional<SparkPlan> withoutScans(Window window) {
    return list(window.expressions()).stream()
            .flatMap(Trees::all)
            .anyMatch(Placeholder.class::isInstance)
        ? Optional.of(rowByRow(list(window.windowExpressions()), window, planLater(window.child())))
        : Optional.empty();
  }

  /** Spark's own plan for a window of pandas UDFs, with the reason above it if ours was wanted. */
  private static Optional<SparkPlan> inPython(Window window) {
    if (!WindowSurvey.isWanted(window, SQLConf.get())) {
      return Optional.empty();
    }
    String reason = String.join("; ", WindowSurvey.reasons(window, SQLConf.get()));
    return list(SparkSession.active().sessionState().planner().Window().apply(window)).stream()
        .findFirst()
        .map(stock -> new NotAcceleratedExec(reason, stock));
  }

  private static SparkPlan rowByRow(List<NamedExpression> columns, Window window, SparkPlan child) {
    return new WindowExec(
        seq(columns.stream().map(Placeholder::rowByRow).toList()),
        window.partitionSpec(),
        window.orderSpec(),
        child);
  }

  /** Exactly the rows of a window's input that are within a limit, with each key in one task. */
  private SparkPlan winners(Window window, RankLimit limit) {
    Attribute rank = Trees.attribute("_rank", DataTypes.IntegerType);
    SparkPlan ranked =
        PrefixScanExec.of(
            List.of(limit.call()),
            List.of(rank),
            window,
            Optional.of(limit.topK()),
            Placement.IN_PLACE,
            planLater(limit.input()));
    return new ProjectExec(
        Scala.<NamedExpression>seq(list(limit.input().output())),
        new FilterExec(new LessThanOrEqual(rank, Trees.literal(limit.limit())), ranked));
  }
}
