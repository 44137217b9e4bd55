package io.gpuscan.arrow.internal.pack;

import io.gpuscan.arrow.internal.column.Column;
import io.gpuscan.arrow.internal.column.ColumnType;
import io.gpuscan.arrow.internal.column.Table;
import io.gpuscan.arrow.internal.runtime.EngineStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * All that a GPU finds out about a table before it can write the payloads. It lies in one block of
 * words, so that one wait fetches it. {@code gpuscan/pack.h} says what the words mean.
 */
final class Findings {
  /** The words of one column's measures, in the header's order. */
  private enum Measure {
    LEAST,
    GREATEST,
    LEAST_HIGH_WORD,
    GREATEST_HIGH_WORD,
    FIRST_STRING,
    PREFIX
  }

  private static final int MEASURES = Measure.values().length;

  private final EngineStream stream;
  private final int buckets;
  private final long address;

  // Where each part starts in the block. The starts of the buckets come first.
  private final int measures;
  private final int sizes;
  private final int fingerprints;
  private final int tallies;
  private final int end;

  private long[] words;

  /** The block starts as zeros. */
  Findings(
      EngineStream stream, CallMemory memory, int buckets, int columns, int strings, int terms) {
    this.stream = stream;
    this.buckets = buckets;
    measures = buckets + 1;
    sizes = measures + columns * MEASURES;
    fingerprints = Math.toIntExact(sizes + (long) strings * buckets);
    tallies = fingerprints + buckets;
    end = Math.toIntExact(tallies + (long) terms * buckets * Tallies.WORDS);
    address = memory.allocate(8L * end);
    stream.fill(address, 8L * end, (byte) 0);
  }

  long startsAddress() {
    return address;
  }

  long measuresAddress() {
    return address + 8L * measures;
  }

  long sizesAddress() {
    return address + 8L * sizes;
  }

  long fingerprintsAddress() {
    return address + 8L * fingerprints;
  }

  long talliesAddress(int term) {
    return address + 8L * (tallies + term * buckets * Tallies.WORDS);
  }

  /** Waits for the kernels, and copies the block to the host. Call it before the methods below. */
  void fetch() {
    words = stream.read(address, end);
  }

  int[] rowsByBucket() {
    int[] rows = new int[buckets];
    Arrays.setAll(rows, bucket -> (int) (words[bucket + 1] - words[bucket]));
    return rows;
  }

  List<PayloadLayout.Shape> shapes(Table table, Packing packing) {
    List<PayloadLayout.Shape> shapes = new ArrayList<>();
    int strings = 0;
    for (int i = 0; i < table.columns().size(); i++) {
      Column column = table.column(i);
      ColumnType type = column.type();
      boolean narrows = packing.narrows(type);
      List<Narrowing> numbers = new ArrayList<>();
      numbers.add(narrows ? range(i, Measure.LEAST, Measure.GREATEST) : Narrowing.none(type));
      if (type == ColumnType.INT128) {
        numbers.add(
            narrows
                ? range(i, Measure.LEAST_HIGH_WORD, Measure.GREATEST_HIGH_WORD)
                : Narrowing.none(type));
      }
      PayloadLayout.Text text = type == ColumnType.BYTES ? text(i, strings++) : null;
      shapes.add(new PayloadLayout.Shape(column.isNullable(), numbers, text));
    }
    return shapes;
  }

  long[] fingerprints() {
    return Arrays.copyOfRange(words, fingerprints, tallies);
  }

  void addTo(Tallies sums) {
    sums.addWords(words, tallies);
  }

  private long measure(int column, Measure measure) {
    return words[measures + column * MEASURES + measure.ordinal()];
  }

  private Narrowing range(int column, Measure least, Measure greatest) {
    return Narrowing.between(
        ~measure(column, least) ^ Long.MIN_VALUE, measure(column, greatest) ^ Long.MIN_VALUE);
  }

  /** The measured text of a column, which is number {@code string} among the string columns. */
  private PayloadLayout.Text text(int column, int string) {
    long[] bytes = new long[buckets];
    int[] filled = new int[buckets];
    for (int bucket = 0; bucket < buckets; bucket++) {
      long size = words[sizes + string * buckets + bucket];
      bytes[bucket] = Integer.toUnsignedLong((int) size);
      filled[bucket] = (int) (size >>> 32);
    }
    boolean allEmpty = measure(column, Measure.FIRST_STRING) == 0;
    return new PayloadLayout.Text(
        allEmpty ? 0 : (int) ~measure(column, Measure.PREFIX), bytes, filled);
  }
}
