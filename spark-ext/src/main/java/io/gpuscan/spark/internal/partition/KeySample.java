package io.gpuscan.spark.internal.partition;

import io.gpuscan.arrow.internal.column.Column;
import io.gpuscan.arrow.internal.column.Table;
import io.gpuscan.arrow.internal.column.TableBuilder;
import io.gpuscan.arrow.internal.function.WindowSpec;
import io.gpuscan.arrow.internal.runtime.Memory;
import io.gpuscan.spark.internal.payload.Payload;
import java.util.SplittableRandom;
import java.util.function.IntUnaryOperator;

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
   * @param stretch how many rows each stands for at first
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
    random = new SplittableRandom(origin);
    rows = new KeyRows(spec, memory, capacity, EXTRA_COLUMNS);
    nextRow = random.nextLong(stretch);
  }

  @Override
  public void add(Table table, IntUnaryOperator bucketOf) {
    while (nextRow < seen + table.rows()) {
      int row = (int) (nextRow - seen);
      rows.add(table, row, stringBytes, bucketOf.applyAsInt(row), origin, stretch);
      stretchStart += stretch;
      if (rows.builder().freeRows() == 0) {
        thin();
      }
      nextRow = stretchStart + random.nextLong(stretch);
    }
    seen += table.rows();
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

  private void thin() {
    stretch *= 2;
    KeyRows kept = new KeyRows(spec, memory, capacity, EXTRA_COLUMNS);
    try (TableBuilder full = rows.builder()) {
      Table table = full.table();
      Column buckets = table.column(spec.columns().size() + BUCKET);
      for (int pair = 0; pair + 1 < table.rows(); pair += 2) {
        int row = pair + random.nextInt(2);
        kept.add(table, row, stringBytes, buckets.bits(row), origin, stretch);
      }
    }
    rows = kept;
  }
}
