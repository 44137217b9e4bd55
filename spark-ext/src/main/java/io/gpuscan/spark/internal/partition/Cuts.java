package io.gpuscan.spark.internal.partition;

import io.gpuscan.arrow.internal.column.Table;
import io.gpuscan.arrow.internal.column.TableBuilder;
import io.gpuscan.arrow.internal.function.WindowSpec;
import io.gpuscan.arrow.internal.pack.Buckets;
import io.gpuscan.arrow.internal.runtime.CpuEngine;
import io.gpuscan.arrow.internal.runtime.HostMemory;
import io.gpuscan.arrow.internal.runtime.Memory;
import io.gpuscan.arrow.internal.sort.WindowKeys;
import io.gpuscan.arrow.internal.stitch.Needs;
import io.gpuscan.spark.internal.payload.Payload;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.apache.spark.sql.util.ArrowUtils;

/**
 * Where some buckets are cut into smaller ones, at sampled keys. A cut inside a key names an origin
 * too, which lets ties spread. Unlike a row number, an origin stays the same when Spark recomputes
 * a partition in another order.
 *
 * @param bounds a payload of {@link KeyRows}, one for each cut
 * @param ranges for each bucket that is cut, in order, its cuts and its new buckets
 */
public record Cuts(byte[] bounds, List<Cut> cuts, SortedMap<Integer, Range> ranges)
    implements Serializable {
  /**
   * The cuts of one old bucket, and the first of the new buckets that they make. N cuts make N + 1
   * buckets.
   */
  public record Range(int fromCut, int toCut, int firstBucket) implements Serializable {
    public int endBucket() {
      return firstBucket + toCut - fromCut + 1;
    }
  }

  /**
   * Chooses cuts for the tasks of a stage, which set hot keys apart and split them. Empty if the
   * samples give no place to cut.
   *
   * @param pieceRows about how many rows a piece will have, to size the halos
   */
  public static Optional<Cuts> forTasks(
      WindowSpec spec,
      List<byte[]> samples,
      SortedMap<Integer, Integer> piecesByBucket,
      long pieceRows) {
    return forTasks(spec, samples, piecesByBucket, pieceRows, true);
  }

  /** As above, but rows that tie on the window's keys stay together unless {@code cutsTies}. */
  public static Optional<Cuts> forTasks(
      WindowSpec spec,
      List<byte[]> samples,
      SortedMap<Integer, Integer> piecesByBucket,
      long pieceRows,
      boolean cutsTies) {
    WindowKeys keys = spec.keys();
    Needs needs = new Needs(spec);
    int partitionKeys = keys.partition().size();
    List<CutChooser.Level> levels = new ArrayList<>();
    if (partitionKeys > 0) {
      levels.add(new CutChooser.Level(partitionKeys, Cut.Seam.NOTHING, false));
    }
    if (needs.allowSplit() && (spec.followsPeers() || !cutsTies)) {
      levels.add(new CutChooser.Level(partitionKeys + keys.order().size(), Cut.Seam.KEY, false));
    }
    if (needs.allowSplit() && cutsTies) {
      levels.add(
          new CutChooser.Level(
              keys.all().size(), spec.followsPeers() ? Cut.Seam.TIES : Cut.Seam.KEY, true));
    }
    if (levels.isEmpty() || piecesByBucket.isEmpty()) {
      return Optional.empty();
    }
    CutChooser.Margins margins =
        new CutChooser.Margins(
            margin(needs.rowsBefore(), needs, pieceRows),
            margin(needs.rowsAfter(), needs, pieceRows));
    try (HostMemory memory = CpuEngine.get().openHostMemory(ArrowUtils.rootAllocator())) {
      return CutChooser.choose(spec, samples, levels, margins, piecesByBucket, memory);
    }
  }

  /**
   * Cuts one bucket into about {@code parts}, but never between rows that agree on the first {@code
   * depth} keys.
   */
  public static Cuts between(WindowSpec spec, byte[] sample, int depth, int parts, Memory memory) {
    List<CutChooser.Level> level = List.of(new CutChooser.Level(depth, Cut.Seam.NOTHING, false));
    return CutChooser.choose(
            spec,
            List.of(sample),
            level,
            new CutChooser.Margins(0, 0),
            new TreeMap<>(Map.of(0, parts)),
            memory)
        .orElseThrow();
  }

  /**
   * The fraction of a piece to set apart as its neighbour's halo. It is twice what is needed,
   * because cuts come from samples and are not exact.
   */
  private static double margin(long haloRows, Needs needs, long pieceRows) {
    double forRows =
        haloRows == 0 ? 0 : Math.min(1.0 / 3, Math.max(1.0 / 32, 2.0 * haloRows / pieceRows));
    return Math.max(forRows, needs.hasRangeHalo() ? 1.0 / 16 : 0);
  }

  /** Unpacks the keys of the cuts into a table, which the caller closes. */
  public TableBuilder unpackBounds(WindowSpec spec, Memory memory) {
    TableBuilder builder = new TableBuilder(memory, spec.columns(), cuts.size());
    Payload.of(bounds).appendTo(builder);
    return builder;
  }

  /**
   * The rule that sends the rows of one cut bucket to its new buckets, which it numbers from zero.
   *
   * @param unpacked the table from {@link #unpackBounds}
   */
  public Buckets within(int bucket, WindowSpec spec, Table unpacked) {
    Range range = ranges.get(bucket);
    return new Buckets.ByCuts(
        spec.keys(),
        unpacked,
        IntStream.range(range.fromCut, range.toCut)
            .mapToObj(i -> new Buckets.Cut(i, cuts.get(i).depth(), cuts.get(i).origin()))
            .toList());
  }

  public int buckets() {
    return ranges.get(ranges.lastKey()).endBucket();
  }

  /** The most tasks that the new buckets can need. */
  public int pieces() {
    return ranges.size() + (int) cuts.stream().filter(cut -> !cut.isMinor()).count();
  }

  /** For cuts made by {@link #between}: whether all the rows of this bucket tie. */
  public boolean isolates(int bucket) {
    return bucket < cuts.size() && cuts.get(bucket).origin() == Cut.AFTER_ALL;
  }
}
