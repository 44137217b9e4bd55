package io.gpuscan.spark.internal.rerun;

import io.gpuscan.spark.internal.interop.TaskRdd;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.expressions.ExprId;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Window;
import org.apache.spark.sql.catalyst.plans.logical.WindowGroupLimit;

/**
 * What a plan promises if Spark computes some of its partitions again, as it does when an executor
 * is lost. Catalyst's "deterministic" is not enough to know. Shuffled blocks arrive in any order,
 * so above a shuffle a sum of doubles, {@code first} and a LIMIT may all give something else.
 *
 * @param keepsRows whether each partition has the same rows, apart from the drift of their columns
 * @param keepsOrder whether they also come in the same order
 * @param drifting the columns that may differ
 */
public record Rerun(boolean keepsRows, boolean keepsOrder, Map<ExprId, Drift> drifting) {
  static final Rerun UNKNOWN = new Rerun(false, false, Map.of());

  /** Analyses a plan whose RDD has been built. The RDD tells whether its rows keep their order. */
  public static Rerun of(LogicalPlan plan, RDD<?> rdd) {
    if (TaskRdd.isIndeterminate(rdd)) {
      return UNKNOWN;
    }
    boolean ordered = TaskRdd.keepsOrder(rdd);
    Rerun rerun = new RerunAnalysis(plan, unused -> ordered).of(plan);
    return new Rerun(rerun.keepsRows, ordered, rerun.drifting);
  }

  /**
   * Analyses a plan whose operators have not been chosen yet. It assumes that the windows in it
   * keep the order of their input, as ours do.
   *
   * @param query the whole query, which defines the plan's common table expressions
   */
  public static Rerun expected(LogicalPlan plan, LogicalPlan query) {
    return new RerunAnalysis(
            query, node -> node instanceof Window || node instanceof WindowGroupLimit)
        .of(plan);
  }

  /** The worst drift of some expressions over the plan's columns. */
  public Drift drift(Stream<? extends Expression> expressions) {
    return new Drifts(drifting, keepsOrder).ofAll(expressions);
  }

  /** Whether the same rows come back with the same values of these expressions. */
  public boolean keeps(Stream<? extends Expression> keys) {
    return keepsRows && drift(keys) == Drift.NONE;
  }
}
