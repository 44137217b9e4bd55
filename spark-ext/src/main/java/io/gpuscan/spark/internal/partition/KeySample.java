package io.gpuscan.spark.internal.partition;

import io.gpuscan.arrow.internal.column.Column;
import io.gpuscan.arrow.internal.column.Table;
import io.gpuscan.arrow.internal.column.TableBuilder;
import io.gpuscan.arrow.internal.function.WindowSpec;
import io.gpuscan.arrow.internal.runtime.Memory;
import io.gpuscan.spark.internal.payload.Payload;
import java.util.List;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.function.IntUnaryOperator;
import java.util.stream.LongStream;

/**
 * An even sample of one task's keys, of bounded size: one row at random from each stretch of rows.
 * When it is full, it drops every other sample and doubles the stretch.
 */
public final class KeySample implements Sampler, AutoCloseable {
  /** The extra columns of the sample's {@link KeyRows}. */
  static final int BUCKET = 0;

  static final int ORIGIN = 1;
  static final int WEIGHT = 2;
  static final int EXTRA_COLUMNS = 3;

  /**
   * How a task samples.
   *
   * @param capacity the most rows that it keeps
   * @param stretch how many input rows each sampled row stands for at first
   * @param stringBytes how much of a string it keeps
   */
  public record Rate(int capacity, long stretch, int stringBytes) implements Sampler.Method {
    @Override
    public Sampler open(WindowSpec spec, int origin, Memory memory) {
      return new KeySample(spec, this, origin, memory);
    }
  }

  private final int stringBytes;

  private final WindowSpec spec;
  private final Memory memory;
  private final int capacity;
  private final int origin;
  private final SplittableRandom random;
  private KeyRows rows;

  /** How many input rows each sampled row stands for now. */
  private long weight;

  // Chooses the rows to sample. It runs ahead of the rows that have been taken, since a caller may
  // ask which are wanted before it fetches them, so the fields below track its progress apart.
  private final SplittableRandom chooser;
  private int chosen;
  private long stretch;
  private long stretchStart;
  private long nextRow;
  private long seen;

  public KeySample(WindowSpec spec, Rate rate, int origin, Memory memory) {
    this.stringBytes = rate.stringBytes;
    this.spec = spec;
    this.memory = memory;
    this.capacity = rate.capacity;
    this.stretch = rate.stretch;
    this.origin = origin;
    weight = stretch;
    chooser = new SplittableRandom(origin);
    random = new SplittableRandom(~origin);
    rows = new KeyRows(spec, memory, capacity, EXTRA_COLUMNS);
    nextRow = chooser.nextLong(stretch);
  }

  @Override
  public void add(Table table, IntUnaryOperator bucketOf) {
    for (long row : choose(table.rows())) {
      take(table, (int) row, bucketOf);
    }
  }

  @Override
  public Wanted wantedOf(int count) {
    return new Wanted(Optional.of(choose(count)), KeyRows.columnsOf(spec));
  }

  @Override
  public void addWanted(Table table, IntUnaryOperator bucketOf) {
    for (int row = 0; row < table.rows(); row++) {
      take(table, row, bucketOf);
    }
  }

  /** Chooses among the next {@code count} rows, and returns their positions within those. */
  private long[] choose(int count) {
    LongStream.Builder taken = LongStream.builder();
    while (nextRow < seen + count) {
      taken.add(nextRow - seen);
      stretchStart += stretch;
      if (++chosen == capacity) {
        chosen /= 2;
        stretch *= 2;
      }
      nextRow = stretchStart + chooser.nextLong(stretch);
    }
    seen += count;
    return taken.build().toArray();
  }

  private void take(Table table, int row, IntUnaryOperator bucketOf) {
    rows.add(table, row, stringBytes, bucketOf.applyAsInt(row), origin, weight);
    if (rows.builder().freeRows() == 0) {
      thin();
    }
  }

  @Override
  public void close() {
    rows.builder().close();
  }

  @Override
  public byte[] toPayload() {
    Table table = rows.builder().table();
    return table.rows() == 0 ? new byte[0] : Payload.bytesOf(table, origin);
  }

  /** The samples that have rows. An empty one has no bytes, and so is not a payload. */
  static List<Payload> payloadsOf(List<byte[]> samples) {
    return samples.stream().filter(bytes -> bytes.length > 0).map(Payload::of).toList();
  }

  private void thin() {
    weight *= 2;
    KeyRows kept = new KeyRows(spec, memory, capacity, EXTRA_COLUMNS);
    try (TableBuilder full = rows.builder()) {
      Table table = full.table();
      Column buckets = table.column(spec.columns().size() + BUCKET);
      for (int pair = 0; pair + 1 < table.rows(); pair += 2) {
        int row = pair + random.nextInt(2);
        kept.add(table, row, stringBytes, buckets.bits(row), origin, weight);
      }
    }
    rows = kept;
  }
}
