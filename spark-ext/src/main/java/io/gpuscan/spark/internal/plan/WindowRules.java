package io.gpuscan.spark.internal.plan;

import io.gpuscan.spark.internal.exchange.BlockedStages;
import java.util.List;
import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.execution.ColumnarRule;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.types.DataType;

/** Brings {@link PrefixScanExec} into Spark's plans. */
public final class WindowRules extends ColumnarRule {
  private WindowRules() {}

  public static void inject(SparkSessionExtensions extensions) {
    extensions.injectPlanNormalizationRule(session -> new KeepOnePartition());
    extensions.injectOptimizerRule(session -> new CountSets());
    extensions.injectPlannerStrategy(session -> new WindowStrategy());
    // Adaptive plans are cut into stages before the columnar rules run, so they need these earlier.
    extensions.injectQueryStagePrepRule(session -> new SortForSpark());
    extensions.injectQueryStagePrepRule(session -> new AbsorbExchange());
    extensions.injectColumnar(session -> new WindowRules());
  }

  /** Whether our operator takes a window with a key of this type. */
  public static boolean canSort(DataType key) {
    return KeyColumns.canEncode(key);
  }

  /** Columns that the engines sort and group as Spark does a key that {@link #canSort}. */
  public static List<Expression> sortableColumns(Expression key) {
    return KeyColumns.of(key);
  }

  /** Whether what an operator gives may depend on how its input is partitioned. */
  public static boolean observesPartitions(LogicalPlan node) {
    return PartitionObservers.isOne(node);
  }

  @Override
  public Rule<SparkPlan> preColumnarTransitions() {
    return new Rule<>() {
      @Override
      public SparkPlan apply(SparkPlan plan) {
        BlockedStages.note(plan);
        SparkPlan absorbed = new AbsorbExchange().apply(new SortForSpark().apply(plan));
        LastStage.mark(absorbed);
        SparkPlan result = new UniteAsRows().apply(new DropUnreadColumns().apply(absorbed));
        KeepFromRapids.mark(result);
        return result;
      }
    };
  }

  @Override
  public Rule<SparkPlan> postColumnarTransitions() {
    return new Rule<>() {
      @Override
      public SparkPlan apply(SparkPlan plan) {
        SparkPlan faster = new AggregateOnce().apply(new SubtractTimesDirectly().apply(plan));
        return new HandOverToRapids().apply(new ReadInputDirectly().apply(faster));
      }
    };
  }
}
