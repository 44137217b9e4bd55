package io.gpuscan.spark.internal.plan;

import static io.gpuscan.sql.internal.interop.Scala.list;

import java.util.regex.Pattern;
import org.apache.spark.sql.catalyst.plans.logical.Aggregate;
import org.apache.spark.sql.catalyst.plans.logical.DeserializeToObject;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Sample;
import org.apache.spark.sql.catalyst.plans.logical.Window;
import org.apache.spark.sql.catalyst.trees.TreeNodeTag;

/**
 * Finds the windows whose partitions affect a query's result. {@code randomSplit}, {@code sample},
 * {@code rand(seed)} and {@code monotonically_increasing_id()} all depend on a row's partition and
 * its place there, and users rely on them to give the same answer in every use of a DataFrame.
 */
final class PartitionObservers {
  private static final TreeNodeTag<Boolean> OBSERVED = new TreeNodeTag<>("gpuscan.observed");

  /** Python's operators that see whole partitions. Their classes differ between versions. */
  private static final Pattern PYTHON = Pattern.compile(".*(MapIn|AttachDistributedSequence).*");

  private PartitionObservers() {}

  static void markWindows(LogicalPlan query) {
    mark(query, false);
  }

  static boolean see(Window window) {
    return window.getTagValue(OBSERVED).isDefined();
  }

  static boolean isOne(LogicalPlan node) {
    return node instanceof Sample
        || node instanceof DeserializeToObject
        || PYTHON.matcher(node.nodeName()).matches()
        || list(node.expressions()).stream().anyMatch(expression -> !expression.deterministic());
  }

  private static void mark(LogicalPlan node, boolean seenFromAbove) {
    if (seenFromAbove && node instanceof Window) {
      node.setTagValue(OBSERVED, true);
    }
    boolean seen = (seenFromAbove && !hidesPartitions(node)) || isOne(node);
    list(node.children()).forEach(child -> mark(child, seen));
  }

  /** Whether its own partitions are the same however its input is divided. */
  private static boolean hidesPartitions(LogicalPlan node) {
    return (node instanceof Window window && window.partitionSpec().isEmpty())
        || (node instanceof Aggregate aggregate && aggregate.groupingExpressions().isEmpty());
  }
}
