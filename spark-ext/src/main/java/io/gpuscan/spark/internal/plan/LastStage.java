package io.gpuscan.spark.internal.plan;

import static io.gpuscan.sql.internal.interop.Scala.list;

import org.apache.spark.sql.catalyst.trees.TreeNodeTag;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.exchange.Exchange;

/** Marks the windows that no shuffle follows. Their partitions are those of the query's result. */
final class LastStage {
  private static final TreeNodeTag<Boolean> MARK = new TreeNodeTag<>("gpuscan.lastStage");

  private LastStage() {}

  /** Marks the topmost windows that shuffle, in a whole query or one stage of an adaptive one. */
  static void mark(SparkPlan plan) {
    if (plan instanceof PrefixScanExec scan && scan.placement() != Placement.IN_PLACE) {
      scan.setTagValue(MARK, true);
    } else if (!(plan instanceof Exchange)) {
      list(plan.children()).forEach(LastStage::mark);
    }
  }

  static boolean holds(PrefixScanExec scan) {
    return scan.getTagValue(MARK).isDefined();
  }
}
