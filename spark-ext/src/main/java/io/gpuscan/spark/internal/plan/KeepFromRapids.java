package io.gpuscan.spark.internal.plan;

import static io.gpuscan.sql.internal.interop.Scala.list;
import static io.gpuscan.sql.internal.interop.Scala.seq;

import io.gpuscan.sql.internal.interop.Trees;
import java.util.List;
import org.apache.spark.sql.catalyst.trees.TreeNodeTag;
import org.apache.spark.sql.execution.FileSourceScanExec;
import org.apache.spark.sql.execution.FilterExec;
import org.apache.spark.sql.execution.ProjectExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.UnionExec;
import scala.collection.immutable.Set;

/**
 * Asks NVIDIA's RAPIDS plugin to leave alone the input of one of our operators, where it comes from
 * our own reader or from another of our operators. Between the two plugins, rows travel by way of
 * the host. Without RAPIDS, nothing reads the mark.
 */
final class KeepFromRapids {
  /** RAPIDS does not replace an operator that has this tag, and shows its texts as the reasons. */
  private static final TreeNodeTag<Set<String>> REASONS = new TreeNodeTag<>("rapids.gpu.supported");

  private static final Set<String> OURS =
      seq(List.of("spark-gpu-scan keeps the input of its operator in its own columns")).toSet();

  private KeepFromRapids() {}

  static void mark(SparkPlan plan) {
    Trees.all(plan)
        .filter(node -> node instanceof EngineOperator && ReadOnEngine.isOn(node))
        .map(operator -> operator.children().head())
        .filter(KeepFromRapids::staysInColumns)
        .forEach(KeepFromRapids::markInput);
  }

  /** A join is left to RAPIDS, since its broadcast may already be in RAPIDS' own format. */
  private static boolean staysInColumns(SparkPlan plan) {
    if (plan instanceof FileSourceScanExec scan) {
      return ReadOnEngine.suits(scan);
    }
    boolean passes =
        plan instanceof FilterExec || plan instanceof ProjectExec || plan instanceof UnionExec;
    return plan instanceof EngineOperator
        || (passes && list(plan.children()).stream().allMatch(KeepFromRapids::staysInColumns));
  }

  private static void markInput(SparkPlan plan) {
    if (!(plan instanceof EngineOperator)) {
      plan.setTagValue(REASONS, OURS);
      list(plan.children()).forEach(KeepFromRapids::markInput);
    }
  }
}
