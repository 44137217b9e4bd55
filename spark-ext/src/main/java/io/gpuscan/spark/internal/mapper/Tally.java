package io.gpuscan.spark.internal.mapper;

import io.gpuscan.arrow.internal.function.WindowSpec;
import io.gpuscan.arrow.internal.pack.Tallies;
import io.gpuscan.arrow.internal.stitch.Needs;
import io.gpuscan.arrow.internal.stitch.Total;
import io.gpuscan.spark.internal.partition.Cuts;
import java.io.Serializable;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Adds up sums and counts as a task packs their rows, which saves a job to summarise them. The
 * totals are exact, so it does not matter in which order a task meets its rows.
 *
 * <p>Tallies are not used if the order of the terms could decide an overflow, or if the driver
 * would receive too many of them.
 */
public final class Tally {
  /** Bounds what the driver receives, which is a total for each task, bucket and aggregate. */
  private static final long MAX_TOTALS = 1 << 18;

  /** One task's totals, by aggregate and then by bucket from the first. */
  public record Totals(int firstBucket, Total[][] totals) implements Serializable {}

  private final List<Tallies.Term> terms;
  private final int firstBucket;
  private final int buckets;
  private final Total[][] totals;

  /** What the rows since the last {@link #settle} have added. */
  private Tallies open;

  private long openRows;

  Tally(WindowSpec spec, int firstBucket, int buckets) {
    terms = new Needs(spec).states().values().stream().map(Total::termOf).toList();
    this.firstBucket = firstBucket;
    this.buckets = buckets;
    Supplier<Total[]> zeros =
        () -> Stream.generate(Total::new).limit(buckets).toArray(Total[]::new);
    totals = Stream.generate(zeros).limit(terms.size()).toArray(Total[][]::new);
    open = new Tallies(terms, buckets);
  }

  public static boolean suits(WindowSpec spec, Cuts cuts, int origins) {
    Needs needs = new Needs(spec);
    long totals = (long) origins * cuts.buckets() * needs.states().size();
    return needs.addUp() && totals > 0 && totals <= MAX_TOTALS;
  }

  /** Each bucket's total of each aggregate. */
  public static Map<Integer, List<Total>> byBucket(List<Totals> reported) {
    Map<Integer, List<Total>> sums = new HashMap<>();
    for (Totals one : reported) {
      for (int bucket = 0; bucket < one.totals[0].length; bucket++) {
        List<Total> sum =
            sums.computeIfAbsent(
                one.firstBucket + bucket,
                unused -> Stream.generate(Total::new).limit(one.totals.length).toList());
        for (int f = 0; f < sum.size(); f++) {
          sum.get(f).add(one.totals[f][bucket]);
        }
      }
    }
    return sums;
  }

  /**
   * The tallies that a packer should add the next rows to. It settles first if they could overflow.
   */
  Tallies forRows(int rows) {
    if (openRows + rows > Tallies.MAX_ROWS) {
      settle();
    }
    openRows += rows;
    return open;
  }

  Totals totals() {
    settle();
    return new Totals(firstBucket, totals);
  }

  private void settle() {
    for (int term = 0; term < totals.length; term++) {
      for (int bucket = 0; bucket < buckets; bucket++) {
        totals[term][bucket].add(open.sum(term, bucket));
      }
    }
    open = new Tallies(terms, buckets);
    openRows = 0;
  }
}
