package io.gpuscan.spark.internal.plan;

import static io.gpuscan.sql.internal.interop.Scala.list;
import static io.gpuscan.sql.internal.interop.Scala.seq;

import io.gpuscan.spark.internal.interop.Comet;
import io.gpuscan.spark.internal.rerun.Rerun;
import io.gpuscan.spark.internal.spread.Coalescing;
import io.gpuscan.sql.internal.interop.Trees;
import java.util.ArrayList;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.Optional;
import java.util.function.Predicate;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.physical.BroadcastDistribution;
import org.apache.spark.sql.catalyst.plans.physical.ClusteredDistribution;
import org.apache.spark.sql.catalyst.plans.physical.Partitioning;
import org.apache.spark.sql.catalyst.plans.physical.SinglePartition$;
import org.apache.spark.sql.catalyst.plans.physical.UnspecifiedDistribution$;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.execution.CoalesceExec;
import org.apache.spark.sql.execution.FilterExec;
import org.apache.spark.sql.execution.LocalLimitExec;
import org.apache.spark.sql.execution.ProjectExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.exchange.ENSURE_REQUIREMENTS$;
import org.apache.spark.sql.execution.exchange.Exchange;
import org.apache.spark.sql.execution.exchange.ShuffleExchangeExec;
import org.apache.spark.sql.execution.exchange.ShuffleExchangeLike;

/**
 * Replaces the row exchange that Spark put under a scan with the scan's own packed shuffle. It runs
 * once Spark has placed all exchanges, when it is known whether a later operator relies on the
 * scan's partitions. If none does, the scan is free to merge small buckets and split hot ones.
 */
public final class AbsorbExchange extends Rule<SparkPlan> {
  private static final String CHECKSUM_RETRY =
      "spark.sql.shuffle.orderIndependentChecksum.enableFullRetryOnMismatch";

  /** What the later operators of a stage rely on, from the least to the most. */
  private enum Reliance {
    NOTHING,
    /** That the rows of a key share a partition. */
    WHOLE_KEYS,
    /** That the partitions match those of another input. */
    PAIRED_PARTITIONS
  }

  @Override
  public SparkPlan apply(SparkPlan plan) {
    return Trees.all(plan).anyMatch(PrefixScanExec.class::isInstance)
        ? rewrite(plan, Reliance.NOTHING)
        : plan;
  }

  private static SparkPlan rewrite(SparkPlan original, Reliance reliance) {
    SparkPlan plan = original;
    if (isRequired(plan) && plan.outputPartitioning() instanceof SinglePartition$) {
      // Comet's operators above its exchange are already compiled to read from it, so that stays.
      plan =
          inOneTask(plan.children().head(), AbsorbExchange::isNarrow)
              .map(
                  single ->
                      Comet.owns(original) ? Trees.mapChildren(original, unused -> single) : single)
              .orElse(plan);
    } else if (plan instanceof CoalesceExec) {
      plan =
          inOneTask(
                  plan, between -> between.children().size() == 1 && !(between instanceof Exchange))
              .orElse(plan);
    }
    if (plan instanceof PrefixScanExec scan) {
      plan = place(scan, reliance);
    }
    boolean shuffles = plan instanceof Exchange || shufflesItself(plan);
    List<SparkPlan> children = new ArrayList<>();
    for (SparkPlan child : list(plan.children())) {
      boolean required =
          !(plan.requiredChildDistribution().apply(children.size())
              instanceof UnspecifiedDistribution$);
      children.add(rewrite(child, shuffles ? Reliance.NOTHING : below(plan, required, reliance)));
    }
    return plan.withNewChildren(seq(children));
  }

  private static Reliance below(SparkPlan plan, boolean requiresDistribution, Reliance above) {
    if (!requiresDistribution && above == Reliance.NOTHING) {
      return above;
    }
    boolean broadcasts =
        list(plan.requiredChildDistribution()).stream()
            .anyMatch(BroadcastDistribution.class::isInstance);
    boolean counted =
        list(plan.requiredChildDistribution()).stream()
            .anyMatch(
                wanted ->
                    wanted.requiredNumPartitions().isDefined()
                        && wanted instanceof ClusteredDistribution);
    boolean pairs = counted || (plan.children().size() > 1 && !broadcasts);
    return pairs || above == Reliance.PAIRED_PARTITIONS
        ? Reliance.PAIRED_PARTITIONS
        : Reliance.WHOLE_KEYS;
  }

  private static SparkPlan place(PrefixScanExec scan, Reliance reliance) {
    SparkPlan child = scan.child();
    if (scan.placement() != Placement.IN_PLACE) {
      boolean single =
          child.outputPartitioning() instanceof SinglePartition$ && scan.partitionSpec().isEmpty();
      return single ? scan.placed(Placement.IN_PLACE, 1, child) : scan;
    }
    if (!isRequired(child) || needsSparksChecksums(scan)) {
      return scan;
    }
    Partitioning wanted = child.outputPartitioning();
    PrefixScanExec clustered =
        scan.placed(Placement.CLUSTERED, wanted.numPartitions(), child.children().head());
    if (!clustered.outputPartitioning().equals(wanted)) {
      return scan;
    }
    // Our shuffle sees only the columns of a collated or struct key, which Spark does not hash.
    PrefixScanExec asSpark = KeyColumns.arePlain(list(scan.partitionSpec())) ? clustered : scan;

    boolean coalesces = Coalescing.isOn(scan.conf()) && wanted.numPartitions() > 1;
    boolean observed = PartitionObservers.see(scan.window());
    if (keepsPartitions(scan.window())
        || ((observed || reliance != Reliance.NOTHING) && !coalesces)) {
      return asSpark;
    }
    if (reliance == Reliance.PAIRED_PARTITIONS) {
      // Only Spark can coalesce two inputs alike, so a small one keeps Spark's exchange.
      double small = (double) wanted.numPartitions() * Coalescing.leastBytes(scan.conf());
      return scan.window().stats().sizeInBytes().doubleValue() < small ? scan : asSpark;
    }
    Placement placement = reliance == Reliance.NOTHING ? Placement.SPREAD : Placement.COALESCED;
    return scan.placed(
        observed ? Placement.REPEATABLE : placement, wanted.numPartitions(), clustered.child());
  }

  /**
   * From 4.1, Spark can compare checksums of a recomputed shuffle's rows, and starts again only if
   * they differ. Our payloads have no such checksums, so an input whose rows might come back under
   * other keys keeps Spark's exchange.
   */
  private static boolean needsSparksChecksums(PrefixScanExec scan) {
    boolean compared;
    try {
      compared = Boolean.parseBoolean(scan.conf().getConfString(CHECKSUM_RETRY));
    } catch (NoSuchElementException beforeSpark41) {
      return false;
    }
    return compared
        && scan.partitionSpec().nonEmpty()
        && !Rerun.expected(scan.logicalChild(), scan.window())
            .keeps(list(scan.partitionSpec()).stream());
  }

  private static boolean keepsPartitions(LogicalPlan window) {
    return window.getTagValue(WindowStrategy.KEEPS_PARTITIONS).isDefined();
  }

  /** Comet has put its own exchange in place of Spark's, if its extension is listed before ours. */
  static boolean isRequired(SparkPlan plan) {
    return (plan instanceof ShuffleExchangeExec || Comet.owns(plan))
        && plan instanceof ShuffleExchangeLike exchange
        && exchange.shuffleOrigin() instanceof ENSURE_REQUIREMENTS$;
  }

  private static boolean isNarrow(SparkPlan plan) {
    return plan instanceof ProjectExec
        || plan instanceof FilterExec
        || plan instanceof LocalLimitExec;
  }

  /**
   * Moves a global scan into one task, where Spark's own window would have it. If its rows go on to
   * one task anyway, that saves a shuffle, and keeps the order that a LIMIT would see. Under a
   * coalesce it keeps the order too, since that merges partitions which are not neighbours.
   *
   * @param looksThrough the operators that may stand above the scan
   */
  private static Optional<SparkPlan> inOneTask(SparkPlan plan, Predicate<SparkPlan> looksThrough) {
    SparkPlan below = plan;
    while (!shufflesItself(below) && looksThrough.test(below)) {
      below = below.children().head();
    }
    if (!(below instanceof PrefixScanExec scan
        && shufflesItself(scan)
        && scan.outputPartitioning() instanceof GloballyOrdered)) {
      return Optional.empty();
    }
    if (scan.placement() == Placement.REPEATABLE) {
      // Its partitions must stay as they are in other queries, so one task reads them in turn.
      return Optional.of(
          new CoalesceExec(1, plan instanceof CoalesceExec merged ? merged.child() : plan));
    }
    SparkPlan single = scan.placed(Placement.CLUSTERED, 1, scan.child());
    return Optional.of(
        Trees.replace(plan, node -> Optional.of(single).filter(unused -> node == scan)));
  }

  private static boolean shufflesItself(SparkPlan plan) {
    return plan instanceof PrefixScanExec scan && scan.placement() != Placement.IN_PLACE;
  }
}
