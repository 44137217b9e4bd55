package io.gpuscan.arrow.internal.pack;

import io.gpuscan.arrow.internal.column.Column;
import io.gpuscan.arrow.internal.column.ColumnType;
import io.gpuscan.arrow.internal.column.Table;
import io.gpuscan.arrow.internal.runtime.EngineStream;
import io.gpuscan.arrow.internal.runtime.Memory;
import io.gpuscan.arrow.internal.shim.MemoryUtil;
import java.util.List;

/**
 * Packs a table in one pass over each column.
 *
 * <p>Values are written as whole words. The excess lands on bytes that are written later, or on the
 * spare bytes that end a payload.
 */
final class CpuPacker implements Packer {
  /** One column, measured. The strings are null unless the numbers are their lengths. */
  private record Measured(Column column, List<Numbers> numbers, Strings strings) {
    PayloadLayout.Shape shape() {
      return new PayloadLayout.Shape(
          column.isNullable(),
          numbers.stream().map(Numbers::narrowing).toList(),
          strings == null ? null : strings.text());
    }
  }

  private interface Assigner {
    void assign(Table table, int origin, int[] bucketOf);
  }

  private final Packing packing;
  private final Assigner assigner;
  private final BucketRuns runs;
  private final Fingerprints fingerprints;
  private final PayloadBuffer buffer;
  private final long[] cursors;
  private int[] bucketOf = new int[0];
  private int rows;
  private int[] used;
  private long output;

  CpuPacker(Packing packing, Memory host) {
    int buckets = packing.buckets().count();
    this.packing = packing;
    assigner = assigner(packing.buckets());
    runs = new BucketRuns(buckets);
    fingerprints = new Fingerprints(packing.fingerprinted(), buckets);
    buffer = new PayloadBuffer(host);
    cursors = new long[buckets];
  }

  private static Assigner assigner(Buckets buckets) {
    if (buckets instanceof Buckets.ByCuts range) {
      return new RangeBuckets(range)::assign;
    }
    if (buckets instanceof Buckets.AsSpark spark) {
      return (table, origin, to) ->
          HashBuckets.assignAsSpark(table, spark.keys(), spark.count(), to);
    }
    Buckets.ByHash own = (Buckets.ByHash) buckets;
    HashBuckets hashes = new HashBuckets();
    return (table, origin, to) -> hashes.assign(table, own.keys(), own.count(), to);
  }

  @Override
  public List<Packed> pack(Table table, int origin, Tallies tallies, EngineStream stream) {
    rows = table.rows();
    if (bucketOf.length < rows) {
      bucketOf = new int[rows];
    }
    assigner.assign(table, origin, bucketOf);
    runs.group(bucketOf, rows);
    List<Measured> columns = table.columns().stream().map(this::measure).toList();
    PayloadLayout layout =
        new PayloadLayout(runs.rowsByBucket(), columns.stream().map(Measured::shape).toList());
    used = layout.used();
    output = buffer.reserve(layout.bytes());
    for (int i = 0; i < columns.size(); i++) {
      write(columns.get(i), layout.places(i));
    }
    tallies.addRows(table, bucketOf);
    return layout.finish(output, origin, fingerprints.of(table, bucketOf));
  }

  @Override
  public void close() {
    buffer.close();
  }

  private Measured measure(Column column) {
    if (column.type() == ColumnType.BYTES) {
      Strings strings = new Strings(column, rows, bucketOf, cursors.length);
      return new Measured(column, List.of(strings.lengths()), strings);
    }
    return new Measured(
        column,
        column.type() == ColumnType.INT128
            ? List.of(numbers(column, 0), numbers(column, 8))
            : List.of(numbers(column, 0)),
        null);
  }

  /**
   * The numbers of a column, narrowed to the range of its values. NULLs do not count towards that.
   */
  private Numbers numbers(Column column, int offset) {
    ColumnType type = column.type();
    Numbers numbers =
        new Numbers(column.data() + offset, type.width(), false, Narrowing.none(type));
    if (!packing.narrows(type)) {
      return numbers;
    }
    return column.isNullable() ? narrowedValid(column, numbers) : numbers.narrowed(rows);
  }

  private Numbers narrowedValid(Column column, Numbers numbers) {
    long minimum = Long.MAX_VALUE;
    long maximum = Long.MIN_VALUE;
    for (int first = 0; first < rows; first += 64) {
      for (long bits = column.validityWord(first) & present(first); bits != 0; bits &= bits - 1) {
        long value = numbers.read(first + Long.numberOfTrailingZeros(bits));
        minimum = value < minimum ? value : minimum;
        maximum = value > maximum ? value : maximum;
      }
    }
    return numbers.between(minimum, maximum);
  }

  private void write(Measured measured, PayloadLayout.Places places) {
    if (measured.column.isNullable()) {
      moveTo(places.nulls());
      writeNulls(measured.column);
    }
    for (int i = 0; i < measured.numbers.size(); i++) {
      moveTo(places.numbers().get(i));
      writeNumbers(measured.numbers.get(i));
    }
    if (measured.strings != null) {
      moveTo(places.text());
      writeStrings(measured.strings);
    }
  }

  private void moveTo(long[] places) {
    for (int bucket : used) {
      cursors[bucket] = output + places[bucket];
    }
  }

  private void writeNulls(Column column) {
    for (int bucket : used) {
      for (int first = 0; first < runs.rowsByBucket()[bucket]; first += 64) {
        MemoryUtil.putLong(cursors[bucket] + first / 8, 0);
      }
    }
    for (int first = 0; first < rows; first += 64) {
      for (long bits = ~column.validityWord(first) & present(first); bits != 0; bits &= bits - 1) {
        int row = first + Long.numberOfTrailingZeros(bits);
        long at = cursors[bucketOf[row]] + (runs.rank(row) >>> 3);
        MemoryUtil.putByte(at, (byte) (MemoryUtil.getByte(at) | 1 << (runs.rank(row) & 7)));
      }
    }
  }

  /** A mask of the 64 rows from {@code first}, without those past the end of the table. */
  private long present(int first) {
    return -1L >>> Math.max(0, 64 - (rows - first));
  }

  private void writeNumbers(Numbers numbers) {
    int width = numbers.narrowing().width();
    if (cursors.length == 1 && numbers.areUnchanged()) {
      MemoryUtil.copyMemory(numbers.address(), cursors[0], (long) width * rows);
      return;
    }
    for (int run = 0; width > 0 && run < runs.runs(); run++) {
      int bucket = runs.bucket(run);
      cursors[bucket] = numbers.copy(runs.order(), runs.start(run), runs.end(run), cursors[bucket]);
    }
  }

  private void writeStrings(Strings strings) {
    for (int bucket : used) {
      cursors[bucket] = strings.copyPrefix(bucket, cursors[bucket]);
    }
    for (int run = 0; run < runs.runs(); run++) {
      int bucket = runs.bucket(run);
      cursors[bucket] =
          strings.copyTails(runs.order(), runs.start(run), runs.end(run), cursors[bucket]);
    }
  }
}
