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
 * How far the keys of a window may be divided between tasks. The carries of a split key are
 * computed once, and are not updated if Spark recomputes a lost input. So a key may be split only
 * if that input is sure to come back as it was.
 *
 * @param job the window's job, with the tie-breakers that a split key needs
 * @param fingerprinted the columns whose bits must be the same in a recomputed input
 */
record Splitting(Grain grain, WindowJob job, BitSet fingerprinted) {
  /** The smallest set of rows that must stay together in one task. */
  enum Grain {
    /** All the keys of a bucket. */
    BUCKET,
    /** The rows that tie on the window's keys. */
    TIES,
    /** The rows that tie and also come from the same partition of the input. */
    ORIGIN
  }

  static Splitting none(WindowJob job) {
    return new Splitting(Grain.BUCKET, job, new BitSet());
  }

  /**
   * @param keys the window's partition keys, followed by its order keys
   */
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
            // Rows that a top-k limit drops early depend on the input's order, so that must repeat.
            && (job.topK() == null || rerun.keepsOrder());
    if (!comesBack || (!breakers.isEmpty() && Ties.areOrdered(child, keys))) {
      return none(job);
    }
    // A cut between tied rows compares the tie-breakers. If one of those is recomputed with another
    // rounding error, its row could land on the other side of the cut.
    boolean cutsTies = breakers.stream().allMatch(key -> exact.get(key.column()));
    return new Splitting(
        cutsTies ? Grain.ORIGIN : Grain.TIES, job.withSpec(spec.withTieBreakers(breakers)), exact);
  }

  /**
   * Gives up splitting if it would need tie-breakers. They are the arguments of the functions, so
   * they would make the order of tied rows depend on which results the query reads.
   */
  Splitting withoutTieBreakers(WindowJob plain) {
    return job.spec().keys().tieBreakers().isEmpty() ? this : none(plain);
  }

  boolean dividesBuckets() {
    return grain != Grain.BUCKET;
  }
}
