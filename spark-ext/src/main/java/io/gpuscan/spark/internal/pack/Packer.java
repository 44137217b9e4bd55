package io.gpuscan.spark.internal.pack;

import io.gpuscan.arrow.internal.column.Column;
import io.gpuscan.arrow.internal.column.ColumnType;
import io.gpuscan.arrow.internal.column.Table;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import org.apache.spark.unsafe.Platform;

/**
 * Writes a table as one {@link Payload} for each bucket, in one pass over each column. Payloads
 * share a buffer that the next call reuses.
 *
 * <p>Values are written as whole words. The excess lands on bytes that are written later, or on the
 * spare bytes that end a payload.
 */
public final class Packer {
  private static final long MAX_BYTES = Integer.MAX_VALUE - 64;

  /** A payload and the bucket that it belongs to. */
  public record Packed(int bucket, Payload payload, long stringBytes) {}

  /** One column, measured. The strings are null unless the numbers are their lengths. */
  private record Measured(List<Numbers> numbers, Strings strings) {}

  private final boolean narrows;
  private final BucketRuns runs;
  private final long[] cursors;
  private byte[] buffer = new byte[0];
  private int[] zeros = new int[0];
  private int from;
  private int rows;
  private int[] bucketOf;
  private int[] used;

  public Packer(int buckets) {
    this(buckets, true);
  }

  /** For rows that stay in their task, where a plain copy costs less than narrowing saves. */
  public static Packer unshuffled() {
    return new Packer(1, false);
  }

  private Packer(int buckets, boolean narrows) {
    this.narrows = narrows;
    runs = new BucketRuns(buckets);
    cursors = new long[buckets];
  }

  /** A range of at least one row as a single payload. */
  public Payload pack(Table table, int fromRow, int toRow, int origin) {
    if (zeros.length < toRow - fromRow) {
      zeros = new int[toRow - fromRow];
    }
    return pack(table, fromRow, toRow, zeros, origin).get(0).payload;
  }

  /** The payloads of the buckets that have rows. */
  public List<Packed> pack(Table table, int[] buckets, int origin) {
    return pack(table, 0, table.rows(), buckets, origin);
  }

  private List<Packed> pack(Table table, int fromRow, int toRow, int[] buckets, int origin) {
    from = fromRow;
    rows = toRow - fromRow;
    bucketOf = buckets;
    runs.group(buckets, rows);
    used = IntStream.range(0, cursors.length).filter(bucket -> runs.rowsOf(bucket) > 0).toArray();
    List<Measured> columns = table.columns().stream().map(this::measure).toList();
    List<Packed> payloads = layOut(table, columns, origin);
    for (int i = 0; i < columns.size(); i++) {
      writeNulls(table.column(i));
      columns.get(i).numbers.forEach(this::writeNumbers);
      if (columns.get(i).strings != null) {
        writeStrings(columns.get(i).strings);
      }
    }
    return payloads;
  }

  private Measured measure(Column column) {
    if (column.type() == ColumnType.BYTES) {
      Strings strings = new Strings(column, from, rows, bucketOf, cursors.length);
      return new Measured(List.of(strings.lengths()), strings);
    }
    return new Measured(
        column.type() == ColumnType.INT128
            ? List.of(numbers(column, 0), numbers(column, 8))
            : List.of(numbers(column, 0)),
        null);
  }

  /** A NULL's value is ignored. */
  private Numbers numbers(Column column, int offset) {
    Numbers numbers = Numbers.of(column.address(from) + offset, column.type().width(), false);
    if (!narrows || column.type() == ColumnType.FLOAT64) {
      return numbers;
    }
    return column.isNullable() ? narrowedValid(column, numbers) : numbers.narrowed(rows);
  }

  private Numbers narrowedValid(Column column, Numbers numbers) {
    long minimum = Long.MAX_VALUE;
    long maximum = Long.MIN_VALUE;
    for (int first = 0; first < rows; first += 64) {
      for (long bits = validity(column, first); bits != 0; bits &= bits - 1) {
        long value = numbers.read(first + Long.numberOfTrailingZeros(bits));
        minimum = value < minimum ? value : minimum;
        maximum = value > maximum ? value : maximum;
      }
    }
    return numbers.between(minimum, maximum);
  }

  private List<Packed> layOut(Table table, List<Measured> columns, int origin) {
    List<Numbers> all = columns.stream().flatMap(column -> column.numbers.stream()).toList();
    List<Strings> texts = columns.stream().map(Measured::strings).filter(Objects::nonNull).toList();
    long bitmaps = table.columns().stream().filter(Column::isNullable).count();
    long rowBytes = all.stream().mapToLong(Numbers::width).sum();
    long headers =
        Payload.HEADER_BYTES + columns.size() + (long) all.size() * Payload.NUMBERS_HEADER_BYTES;
    long[] starts = new long[used.length + 1];
    long[] textBytes = new long[used.length];
    for (int i = 0; i < used.length; i++) {
      int count = runs.rowsOf(used[i]);
      long size = headers + bitmaps * ((count + 7) / 8) + rowBytes * count + 8;
      for (Strings strings : texts) {
        textBytes[i] += strings.bytes(used[i]);
        size += strings.packedBytes(used[i]);
      }
      starts[i + 1] = starts[i] + (size + 7 & -8);
    }
    reserve(starts[used.length]);

    List<Packed> payloads = new ArrayList<>();
    for (int i = 0; i < used.length; i++) {
      long start = Platform.BYTE_ARRAY_OFFSET + starts[i];
      Platform.putInt(buffer, start, origin);
      Platform.putInt(buffer, start + 4, runs.rowsOf(used[i]));
      cursors[used[i]] = start + Payload.HEADER_BYTES;
      Payload payload = new Payload(buffer, start, (int) (starts[i + 1] - starts[i]));
      payload.setFingerprint(0);
      payload.setPosition(0);
      payloads.add(new Packed(used[i], payload, textBytes[i]));
    }
    return payloads;
  }

  private void reserve(long bytes) {
    if (bytes > MAX_BYTES) {
      throw new IllegalArgumentException(
          "A row of about %d bytes is over the limit of 2 GiB. Set spark.gpuscan.enabled=false for this query."
              .formatted(bytes));
    }
    if (bytes > buffer.length) {
      buffer = new byte[(int) Math.min(MAX_BYTES, bytes + bytes / 16)];
    }
  }

  private void writeNulls(Column column) {
    for (int bucket : used) {
      Platform.putByte(buffer, cursors[bucket]++, (byte) (column.isNullable() ? 1 : 0));
    }
    if (!column.isNullable()) {
      return;
    }
    for (int bucket : used) {
      int start = (int) (cursors[bucket] - Platform.BYTE_ARRAY_OFFSET);
      Arrays.fill(buffer, start, start + (runs.rowsOf(bucket) + 7) / 8, (byte) 0);
    }
    for (int first = 0; first < rows; first += 64) {
      for (long nulls = ~validity(column, first) & present(first); nulls != 0; nulls &= nulls - 1) {
        int i = first + Long.numberOfTrailingZeros(nulls);
        int at = (int) (cursors[bucketOf[i]] - Platform.BYTE_ARRAY_OFFSET) + (runs.rank(i) >>> 3);
        buffer[at] |= (byte) (1 << (runs.rank(i) & 7));
      }
    }
    for (int bucket : used) {
      cursors[bucket] += (runs.rowsOf(bucket) + 7) / 8;
    }
  }

  /** A bit for each valid row among the next 64. */
  private long validity(Column column, int first) {
    long address = column.validity() + (from + first) / 8;
    int shift = (from + first) % 8;
    long low = Platform.getLong(null, address) >>> shift;
    long high = shift == 0 ? 0 : (long) Platform.getByte(null, address + 8) << (64 - shift);
    return (low | high) & present(first);
  }

  /** A bit for each of the next 64 rows that exists. */
  private long present(int first) {
    return -1L >>> Math.max(0, 64 - (rows - first));
  }

  private void writeNumbers(Numbers numbers) {
    for (int bucket : used) {
      Platform.putByte(buffer, cursors[bucket], (byte) numbers.width());
      Platform.putLong(buffer, cursors[bucket] + 1, numbers.minimum());
      cursors[bucket] += Payload.NUMBERS_HEADER_BYTES;
    }
    if (cursors.length == 1 && numbers.areUnchanged()) {
      long bytes = (long) numbers.width() * rows;
      Platform.copyMemory(null, numbers.address(), buffer, cursors[0], bytes);
      cursors[0] += bytes;
      return;
    }
    for (int run = 0; numbers.width() > 0 && run < runs.runs(); run++) {
      int bucket = runs.bucket(run);
      cursors[bucket] =
          numbers.copy(runs.order(), runs.start(run), runs.end(run), buffer, cursors[bucket]);
    }
  }

  private void writeStrings(Strings strings) {
    for (int bucket : used) {
      cursors[bucket] = strings.writeHeader(bucket, buffer, cursors[bucket]);
    }
    for (int run = 0; run < runs.runs(); run++) {
      int bucket = runs.bucket(run);
      cursors[bucket] =
          strings.copyTails(runs.order(), runs.start(run), runs.end(run), buffer, cursors[bucket]);
    }
  }
}
