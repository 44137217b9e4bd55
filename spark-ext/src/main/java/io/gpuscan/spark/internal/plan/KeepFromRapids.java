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
 * Asks NVIDIA's RAPIDS plugin to leave alone the input of a window, where our own reader can take
 * it. RAPIDS would decode the files on the GPU too, but could give us the rows only by way of the
 * host. Without RAPIDS, nothing reads the mark.
 */
final class KeepFromRapids {
  /** RAPIDS does not replace an operator that has this tag, and shows its texts as the reasons. */
  private static final TreeNodeTag<Set<String>> REASONS = new TreeNodeTag<>("rapids.gpu.supported");

  private static final Set<String> OURS =
      seq(List.of("spark-gpu-scan reads this input of its window on the GPU")).toSet();

  private KeepFromRapids() {}

  static void mark(SparkPlan plan) {
    Trees.all(plan)
        .filter(node -> node instanceof PrefixScanExec window && ReadOnEngine.isOn(window))
        .map(window -> window.children().head())
        .filter(KeepFromRapids::onlyReads)
        .flatMap(Trees::all)
        .forEach(node -> node.setTagValue(REASONS, OURS));
  }

  /** A join is left to RAPIDS, since its broadcast may already be in RAPIDS' own format. */
  private static boolean onlyReads(SparkPlan plan) {
    if (plan instanceof FileSourceScanExec scan) {
      return ReadOnEngine.suits(scan);
    }
    return (plan instanceof FilterExec || plan instanceof ProjectExec || plan instanceof UnionExec)
        && list(plan.children()).stream().allMatch(KeepFromRapids::onlyReads);
  }
}
