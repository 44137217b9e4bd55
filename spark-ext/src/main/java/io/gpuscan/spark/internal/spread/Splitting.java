package io.gpuscan.spark.internal.spread;

import static io.gpuscan.sql.internal.interop.Scala.list;

import io.gpuscan.arrow.internal.function.WindowSpec;
import io.gpuscan.arrow.internal.sort.SortKey;
import io.gpuscan.spark.internal.exec.WindowJob;
import io.gpuscan.spark.internal.rerun.Drift;
import io.gpuscan.spark.internal.rerun.Rerun;
import io.gpuscan.sql.internal.interop.Trees;
import java.util.BitSet;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.execution.SparkPlan;

/**
 * How far the keys of a window may be divided between tasks. What those tasks are told of each
 * other is not recomputed with a lost input, so the input has to come back as it was.
 *
 * @param job with the tie-breakers that a divided key needs
 * @param fingerprinted the columns whose bits must be the same in a recomputed input
 */
record Splitting(Grain grain, WindowJob job, BitSet fingerprinted) {
  /** What always stays in one task. */
  enum Grain {
    /** All the keys of a bucket. */
    BUCKET,
    /** The rows that tie on the window's keys. */
    TIES,
    /** Those of them that come from one partition of the input. */
    ORIGIN
  }

  static Splitting none(WindowJob job) {
    return new Splitting(Grain.BUCKET, job, new BitSet());
  }

  /** The keys are the window's partition and order keys. */
  static Splitting of(WindowJob job, SparkPlan child, Rerun rerun, List<SortOrder> keys) {
    WindowSpec spec = job.spec();
    List<Attribute> input = list(child.output());
    IntFunction<Drift> drift =
        column -> rerun.drift(Stream.of(Trees.unbind(job.columns().get(column), input)));
    BitSet exact = spec.inputColumns();
    spec.inputColumns().stream()
        .filter(column -> drift.apply(column) != Drift.NONE)
        .forEach(exact::clear);
    List<SortKey> breakers = rerun.keepsOrder() ? List.of() : Ties.breakers(spec.functions());
    boolean comesBack =
        rerun.keepsRows()
            && spec.keys().all().stream().allMatch(key -> exact.get(key.column()))
            && spec.inputColumns().stream().noneMatch(column -> drift.apply(column) == Drift.ANY)
            // Which losers of a top-k limit remain depends on the order of the input.
            && (job.topK() == null || rerun.keepsOrder());
    if (!comesBack || (!breakers.isEmpty() && Ties.areOrdered(child, keys))) {
      return none(job);
    }
    // A rounding error could move a row across a cut that compares it.
    boolean cutsTies = breakers.stream().allMatch(key -> exact.get(key.column()));
    return new Splitting(
        cutsTies ? Grain.ORIGIN : Grain.TIES, job.withSpec(spec.withTieBreakers(breakers)), exact);
  }

  /** Whatever is read of a window, its tied rows must then come in the same order. */
  Splitting withoutTieBreakers(WindowJob plain) {
    return job.spec().keys().tieBreakers().isEmpty() ? this : none(plain);
  }

  boolean dividesBuckets() {
    return grain != Grain.BUCKET;
  }
}
