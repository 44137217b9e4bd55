package io.gpuscan.spark.internal.partition;

import io.gpuscan.arrow.internal.column.ColumnType;
import io.gpuscan.arrow.internal.column.RowHash;
import io.gpuscan.arrow.internal.column.Table;
import io.gpuscan.arrow.internal.column.TableBuilder;
import io.gpuscan.arrow.internal.function.WindowSpec;
import io.gpuscan.arrow.internal.runtime.CpuEngine;
import io.gpuscan.arrow.internal.runtime.HostMemory;
import io.gpuscan.arrow.internal.runtime.Memory;
import io.gpuscan.arrow.internal.sort.SortKey;
import io.gpuscan.spark.internal.payload.Payload;
import java.util.BitSet;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.function.IntUnaryOperator;
import java.util.stream.Stream;
import org.apache.spark.sql.util.ArrowUtils;

/**
 * A sample that is the same in whatever order its rows arrive, which a {@link KeySample} is not. It
 * keeps the rows with the lowest hashes, each with the number of times that it occurred.
 */
public final class HashSample implements Sampler, AutoCloseable {
  private static final int BLOCK_ROWS = 1024;

  /**
   * For an input whose rows reach the same task each time, in any order. Besides the keys it hashes
   * every column that is cheap to hash, so that a key with many rows has many chances to be taken.
   */
  public record OfRows(int capacity, int stringBytes) implements Sampler.Method {
    @Override
    public Sampler open(WindowSpec spec, int origin, Memory memory) {
      BitSet inputs = spec.inputColumns();
      List<Integer> hashed =
          spec.allColumns().stream()
              .filter(
                  column -> inputs.get(column) || spec.columns().get(column) != ColumnType.BYTES)
              .boxed()
              .toList();
      return new HashSample(spec, hashed, capacity, stringBytes, OptionalInt.of(origin), memory);
    }
  }

  /**
   * A sample that, once those of all tasks are merged, depends only on which keys there are: not on
   * the other columns, nor on how the input is divided. Its rows have no origin, so the origin
   * column holds their hashes, which merging needs.
   */
  public record OfKeys(int capacity, int stringBytes) implements Sampler.Method {
    @Override
    public HashSample open(WindowSpec spec, int origin, Memory memory) {
      List<Integer> keys =
          Stream.concat(spec.keys().partition().stream(), spec.keys().order().stream())
              .map(SortKey::column)
              .toList();
      return new HashSample(spec, keys, capacity, stringBytes, OptionalInt.empty(), memory);
    }

    @Override
    public List<byte[]> merge(WindowSpec spec, List<byte[]> samples) {
      try (HostMemory memory = CpuEngine.get().openHostMemory(ArrowUtils.rootAllocator());
          HashSample all = open(spec, 0, memory)) {
        KeySample.payloadsOf(samples).forEach(all::addSample);
        return List.of(all.toPayload());
      }
    }
  }

  /** A row of the sample. */
  private static final class Taken {
    private final long hash;
    private final long bucket;
    private int row;
    private long count;

    Taken(long hash, long bucket, int row) {
      this.hash = hash;
      this.bucket = bucket;
      this.row = row;
    }
  }

  private final WindowSpec spec;
  private final List<Integer> hashed;
  private final int capacity;
  private final int stringBytes;
  private final OptionalInt origin;
  private final Memory memory;
  private final long[] hashes = new long[BLOCK_ROWS];
  private final Map<Long, Taken> byHash = new HashMap<>();

  /** It has room for twice the capacity, so that it is seldom trimmed. */
  private KeyRows rows;

  /** Every row so far whose hash is at most this has been counted. */
  private long limit = Long.MAX_VALUE;

  private HashSample(
      WindowSpec spec,
      List<Integer> hashed,
      int capacity,
      int stringBytes,
      OptionalInt origin,
      Memory memory) {
    this.spec = spec;
    this.hashed = hashed;
    this.capacity = capacity;
    this.stringBytes = stringBytes;
    this.origin = origin;
    this.memory = memory;
    rows = newRows(2 * capacity);
  }

  @Override
  public void add(Table table, IntUnaryOperator bucketOf) {
    long salt = RowHash.ofInteger(origin.orElse(0));
    for (int from = 0; from < table.rows(); from += BLOCK_ROWS) {
      int count = Math.min(BLOCK_ROWS, table.rows() - from);
      RowHash.ofRows(table, hashed, from, count, hashes);
      for (int i = 0; i < count; i++) {
        // Hash again. Buckets go by the first hash, so its lowest values would all be in one
        // bucket.
        long hash = RowHash.ofInteger(hashes[i] + salt) >>> 1;
        if (hash <= limit) {
          take(hash, table, from + i, 1, bucketOf);
        }
      }
    }
  }

  @Override
  public Wanted wantedOf(int count) {
    BitSet columns = KeyRows.columnsOf(spec);
    hashed.forEach(columns::set);
    return new Wanted(Optional.empty(), columns);
  }

  @Override
  public void addWanted(Table table, IntUnaryOperator bucketOf) {
    add(table, bucketOf);
  }

  @Override
  public byte[] toPayload() {
    trim();
    Table table = rows.builder().table();
    return table.rows() == 0 ? new byte[0] : Payload.bytesOf(table, origin.orElse(0));
  }

  @Override
  public void close() {
    rows.builder().close();
  }

  private void addSample(Payload sample) {
    try (TableBuilder unpacked = newRows(sample.rows()).builder()) {
      sample.appendTo(unpacked);
      Table table = unpacked.table();
      int extras = spec.columns().size();
      for (int row = 0; row < table.rows(); row++) {
        long hash = table.column(extras + KeySample.ORIGIN).bits(row);
        if (hash <= limit) {
          take(
              hash,
              table,
              row,
              table.column(extras + KeySample.WEIGHT).bits(row),
              at -> (int) table.column(extras + KeySample.BUCKET).bits(at));
        }
      }
    }
  }

  private void take(long hash, Table table, int row, long count, IntUnaryOperator bucketOf) {
    Taken taken = byHash.get(hash);
    if (taken == null) {
      taken = new Taken(hash, bucketOf.applyAsInt(row), rows.builder().rows());
      byHash.put(hash, taken);
      rows.add(table, row, stringBytes);
    }
    taken.count += count;
    if (rows.builder().freeRows() == 0) {
      trim();
    }
  }

  /** Keeps the lowest hashes, in order, and writes their extra columns. */
  private void trim() {
    List<Taken> lowest =
        byHash.values().stream()
            .sorted(Comparator.comparingLong(taken -> taken.hash))
            .limit(capacity)
            .toList();
    limit = lowest.size() == capacity ? lowest.get(capacity - 1).hash : limit;
    byHash.values().removeIf(taken -> taken.hash > limit);
    // Scale each count up by the share of hashes that was kept. That share differs between tasks,
    // so their weights could not be compared otherwise. A merged sample has only one.
    double scale = origin.isPresent() ? (double) Long.MAX_VALUE / Math.max(1, limit) : 1;
    KeyRows kept = newRows(2 * capacity);
    try (TableBuilder full = rows.builder()) {
      Table table = full.table();
      for (Taken taken : lowest) {
        kept.add(
            table,
            taken.row,
            stringBytes,
            taken.bucket,
            origin.isPresent() ? origin.getAsInt() : taken.hash,
            Math.round(taken.count * scale));
        taken.row = kept.builder().rows() - 1;
      }
    }
    rows = kept;
  }

  private KeyRows newRows(int size) {
    return new KeyRows(spec, memory, size, KeySample.EXTRA_COLUMNS);
  }
}
