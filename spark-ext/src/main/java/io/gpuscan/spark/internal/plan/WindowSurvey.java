package io.gpuscan.spark.internal.plan;

import static io.gpuscan.sql.internal.interop.Scala.list;

import io.gpuscan.spark.internal.config.Setting;
import io.gpuscan.spark.internal.config.Settings;
import io.gpuscan.spark.internal.parquet.EngineParquetFormat;
import io.gpuscan.spark.internal.shim.Windows;
import io.gpuscan.sql.internal.interop.Scala;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.WindowExpression;
import org.apache.spark.sql.catalyst.plans.logical.LocalLimit;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.OneRowRelation;
import org.apache.spark.sql.catalyst.plans.logical.Window;
import org.apache.spark.sql.execution.FileSourceScanExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.window.WindowExecBase;
import org.apache.spark.sql.internal.SQLConf;

/** Tells what the planner makes of a window, or would make of it, without planning it. */
public final class WindowSurvey {
  /**
   * One of a window's calls.
   *
   * @param obstacle why our operator cannot compute it under any setting
   */
  public record Call(WrittenCall written, Optional<String> obstacle) {}

  private WindowSurvey() {}

  public static List<Call> calls(Window window, SQLConf conf) {
    List<Call> calls = new ArrayList<>();
    for (NamedExpression column : list(window.windowExpressions())) {
      WrittenCall.callIn(column)
          .map(call -> new Call(WrittenCall.of(column, window), obstacle(call, window, conf)))
          .ifPresent(calls::add);
    }
    return calls;
  }

  /** Whether the settings, or one of our functions in it, ask for our operator. */
  public static boolean isWanted(Window window, SQLConf conf) {
    return Settings.of(conf).flag(Setting.ENABLED) && WindowSplit.isWanted(window, conf);
  }

  /** One line for each function that has an obstacle, as EXPLAIN shows it. */
  public static List<String> reasons(Window window, SQLConf conf) {
    return calls(window, conf).stream()
        .flatMap(call -> call.obstacle.map(why -> call.written.name() + ": " + why).stream())
        .distinct()
        .toList();
  }

  /** The window that an operator computes, whether it is ours, Spark's or another plugin's. */
  public static Optional<Window> computedBy(SparkPlan operator) {
    if (operator instanceof PrefixScanExec ours) {
      return Optional.of(ours.window());
    } else if (!operator.nodeName().contains("Window") || operator.nodeName().contains("Limit")) {
      return Optional.empty();
    }
    return Scala.optional(operator.logicalLink())
        .map(link -> link instanceof LocalLimit limit ? limit.child() : link)
        .filter(Window.class::isInstance)
        .or(() -> operator instanceof WindowExecBase stock ? unlinked(stock) : Optional.empty())
        .map(Window.class::cast);
  }

  private static Optional<LogicalPlan> unlinked(WindowExecBase stock) {
    return Optional.of(
        Windows.of(
            list(stock.windowExpression()),
            list(stock.partitionSpec()),
            list(stock.orderSpec()),
            new OneRowRelation()));
  }

  /** The scans that are near enough to our operator for the GPU to read their files. */
  public static List<FileSourceScanExec> scansFeeding(SparkPlan operator) {
    return ReadOnEngine.scans(operator.children().head()).toList();
  }

  /** Whether the GPU can stand in for the reader of a scan. */
  public static boolean suitsTheGpu(FileSourceScanExec scan) {
    return scan.relation().fileFormat() instanceof EngineParquetFormat || ReadOnEngine.suits(scan);
  }

  private static Optional<String> obstacle(WindowExpression call, Window window, SQLConf conf) {
    try {
      WindowSplit.translation(call, window, conf);
      return Optional.empty();
    } catch (Unsupported unsupported) {
      return Optional.of(unsupported.getMessage());
    }
  }
}
