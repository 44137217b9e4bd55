package io.gpuscan.spark.internal.shuffle;

import io.gpuscan.arrow.internal.runtime.CpuEngine;
import io.gpuscan.arrow.internal.runtime.HostMemory;
import io.gpuscan.arrow.internal.runtime.Memory;
import io.gpuscan.arrow.internal.window.Column;
import io.gpuscan.arrow.internal.window.SortKey;
import io.gpuscan.arrow.internal.window.Table;
import io.gpuscan.arrow.internal.window.TableBuilder;
import io.gpuscan.arrow.internal.window.Total;
import io.gpuscan.arrow.internal.window.WindowSpec;
import io.gpuscan.spark.internal.pack.CpuSort;
import io.gpuscan.spark.internal.pack.KeyRows;
import io.gpuscan.spark.internal.pack.Packer;
import io.gpuscan.spark.internal.pack.Payload;
import io.gpuscan.spark.internal.pack.Search;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.apache.spark.sql.util.ArrowUtils;

/**
 * Where hot buckets are cut into pieces: at sampled values of (partition keys, order keys, origin).
 * The origin lets ties spread. Unlike a row number, it stays the same when Spark recomputes a
 * partition in another order.
 *
 * @param bounds a payload of {@link KeySample} rows, each the least key of a piece
 * @param ranges for each bucket that is cut, in order, its bounds and its pieces
 * @param tallied whether the tasks that pack the pieces keep a {@link Tally} of them. If so, ties
 *     that share a result stay in one piece.
 */
record Cuts(byte[] bounds, SortedMap<Integer, Range> ranges, boolean tallied)
    implements Serializable {
  /** The driver receives a total for each input partition, piece and function. */
  private static final long MAX_TOTALS = 1 << 18;

  /** A bucket has one more piece than it has bounds. */
  record Range(int fromBound, int toBound, int firstPiece) implements Serializable {
    int endPiece() {
      return firstPiece + toBound - fromBound + 1;
    }
  }

  /** Empty if no bucket can be cut. */
  static Optional<Cuts> choose(
      WindowSpec spec,
      int origins,
      List<byte[]> keySamples,
      SortedMap<Integer, Integer> piecesByBucket) {
    List<Payload> samples =
        keySamples.stream().filter(bytes -> bytes.length > 0).map(Payload::of).toList();
    if (piecesByBucket.isEmpty() || samples.isEmpty()) {
      return Optional.empty();
    }
    try (HostMemory memory = CpuEngine.get().openHostMemory(ArrowUtils.rootAllocator())) {
      TableBuilder all =
          new TableBuilder(
              memory,
              KeyRows.types(spec, KeySample.EXTRA_COLUMNS),
              samples.stream().mapToInt(Payload::rows).sum());
      samples.forEach(payload -> payload.appendTo(all));
      List<SortKey> keys = new ArrayList<>(spec.sortKeys());
      keys.add(0, SortKey.ascending(spec.columns().size() + KeySample.BUCKET));
      keys.add(SortKey.ascending(spec.columns().size() + KeySample.ORIGIN));
      return choose(
          spec,
          origins,
          CpuSort.sort(all.table(), keys, memory).table(),
          keys,
          piecesByBucket,
          memory);
    }
  }

  private static Optional<Cuts> choose(
      WindowSpec spec,
      int originCount,
      Table sorted,
      List<SortKey> keys,
      SortedMap<Integer, Integer> piecesByBucket,
      Memory memory) {
    Column buckets = sorted.column(spec.columns().size() + KeySample.BUCKET);
    Column origins = sorted.column(spec.columns().size() + KeySample.ORIGIN);
    Column weights = sorted.column(spec.columns().size() + KeySample.WEIGHT);
    KeyRows bounds = new KeyRows(spec, memory, sorted.rows(), KeySample.EXTRA_COLUMNS);
    SortedMap<Integer, Range> ranges = new TreeMap<>();
    piecesByBucket.forEach(
        (bucket, pieces) -> {
          int from = Search.first(0, sorted.rows(), row -> buckets.bits(row) >= bucket);
          int to = Search.first(from, sorted.rows(), row -> buckets.bits(row) > bucket);
          double share = (double) IntStream.range(from, to).mapToLong(weights::bits).sum() / pieces;
          int firstBound = bounds.builder().rows();
          double weight = 0;
          for (int row = from; row < to; row++) {
            if (weight >= share && SortKey.compare(keys, sorted, row - 1, sorted, row) != 0) {
              bounds.add(sorted, row, Integer.MAX_VALUE, bucket, origins.bits(row), 0);
              weight %= share;
            }
            weight += weights.bits(row);
          }
          if (bounds.builder().rows() > firstBound) {
            ranges.put(
                bucket, new Range(firstBound, bounds.builder().rows(), firstBound + ranges.size()));
          }
        });
    Table table = bounds.builder().table();
    if (ranges.isEmpty()) {
      return Optional.empty();
    }
    long totals = (long) originCount * (table.rows() + ranges.size()) * spec.functions().size();
    boolean tallied =
        Total.suits(spec)
            && totals <= MAX_TOTALS
            && !(spec.tiesShareResults() && hasHeavyTies(spec, table));
    return Optional.of(
        new Cuts(new Packer(1).pack(table, 0, table.rows(), 0).toBytes(), ranges, tallied));
  }

  /** Whether some rows that tie would fill more than a piece. */
  private static boolean hasHeavyTies(WindowSpec spec, Table bounds) {
    List<SortKey> keys = spec.sortKeys();
    return IntStream.range(1, bounds.rows())
        .anyMatch(row -> SortKey.compare(keys, bounds, row - 1, bounds, row) == 0);
  }

  /** The table lives as long as the memory. */
  Table unpackBounds(WindowSpec spec, Memory memory) {
    Payload payload = Payload.of(bounds);
    TableBuilder builder =
        new TableBuilder(memory, KeyRows.types(spec, KeySample.EXTRA_COLUMNS), payload.rows());
    payload.appendTo(builder);
    return builder.table();
  }

  int pieces() {
    return ranges.get(ranges.lastKey()).endPiece();
  }
}
