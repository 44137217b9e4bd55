package io.gpuscan.arrow.internal.pack;

import io.gpuscan.arrow.internal.shim.MemoryUtil;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntToLongFunction;
import java.util.stream.IntStream;

/**
 * Says where each part of a table's payloads lies, and writes their headers. An engine writes only
 * the bitmaps, numbers and text. Payloads live only as long as a query, so the format has no
 * version. It repeats no schema:
 *
 * <pre>
 * payload:  origin (4 bytes), rows (4), fingerprint (8), position (8), each column, 8 spare bytes,
 *           padding
 * column:   has NULLs (1), a bit for each NULL row if so, then
 *             numbers                       a value of up to 64 bits
 *             numbers, numbers              low and high words
 *             numbers, text                 the lengths and the text of strings
 * numbers:  width (1), base (8), then each value less the base, in that many bytes
 * text:     the total of the lengths (8), the sizes of the next two (4 each), the prefix of every
 *           string that is not empty, and the tails that follow it
 * </pre>
 */
public final class PayloadLayout {
  public static final int HEADER_BYTES = 24;
  public static final int NUMBERS_HEADER_BYTES = 9;
  public static final int TEXT_HEADER_BYTES = 16;

  private static final int SPARE_BYTES = 8;
  private static final long MAX_BYTES = Integer.MAX_VALUE - 64;

  /** One column, measured. The text is null unless the numbers are the lengths of strings. */
  record Shape(boolean nullable, List<Narrowing> numbers, Text text) {}

  /**
   * The text of a string column. The prefix that all its non-empty strings share is written only
   * once in each payload, since keys such as URLs and identifiers often differ only near the end.
   *
   * @param bytes by bucket, the length of the strings when they are whole
   * @param filled by bucket, how many of them are not empty
   */
  record Text(int prefixBytes, long[] bytes, int[] filled) {
    int prefixBytes(int bucket) {
      return filled[bucket] == 0 ? 0 : prefixBytes;
    }

    long tailBytes(int bucket) {
      return bytes[bucket] - (long) filled[bucket] * prefixBytes;
    }

    long packedBytes(int bucket) {
      return prefixBytes(bucket) + tailBytes(bucket);
    }
  }

  /**
   * Where the parts of a column start, each after its header. The arrays are by bucket, and count
   * from the start of the first payload. The text is null unless the shape has one.
   */
  record Places(long[] nulls, List<long[]> numbers, long[] text) {}

  private final int[] rows;
  private final int[] used;
  private final List<Shape> shapes;
  private final List<Places> places = new ArrayList<>();
  private final long[] starts;

  /** For each bucket, the end of the parts that have been laid out so far. */
  private final long[] ends;

  private final long bytes;

  PayloadLayout(int[] rowsByBucket, List<Shape> shapes) {
    this.rows = rowsByBucket;
    this.shapes = shapes;
    used = IntStream.range(0, rows.length).filter(bucket -> rows[bucket] > 0).toArray();
    starts = new long[rows.length];
    ends = new long[rows.length];
    long total = 0;
    for (int bucket : used) {
      starts[bucket] = total;
      ends[bucket] = total + HEADER_BYTES;
      total = padded(ends[bucket] + columnBytes(bucket));
    }
    checkSize(total);
    bytes = total;
    shapes.forEach(shape -> places.add(place(shape)));
  }

  /** A table is small unless one of its rows is huge, so the error blames a row. */
  static void checkSize(long bytes) {
    if (bytes > MAX_BYTES) {
      throw new IllegalArgumentException(
          "A row of about %d bytes is over the limit of 2 GiB. Set spark.gpuscan.enabled=false for this query."
              .formatted(bytes));
    }
  }

  /** The total size of all the payloads. */
  long bytes() {
    return bytes;
  }

  /** The buckets that have rows. The places of the others mean nothing. */
  int[] used() {
    return used;
  }

  Places places(int column) {
    return places.get(column);
  }

  /**
   * Completes the payloads at an address, by writing their headers and padding. It runs after the
   * engine has written the columns, so the engine is free to write past the end of a part. Each
   * payload's position starts as zero.
   */
  List<Packed> finish(long address, int origin, long[] fingerprints) {
    List<Packed> payloads = new ArrayList<>(used.length);
    for (int bucket : used) {
      long start = address + starts[bucket];
      long end = address + padded(ends[bucket]);
      MemoryUtil.putInt(start, origin);
      MemoryUtil.putInt(start + 4, rows[bucket]);
      MemoryUtil.putLong(start + 8, fingerprints[bucket]);
      MemoryUtil.putLong(start + 16, 0);
      long stringBytes = 0;
      for (int column = 0; column < shapes.size(); column++) {
        Shape shape = shapes.get(column);
        writeHeaders(shape, places.get(column), bucket, address);
        stringBytes += shape.text == null ? 0 : shape.text.bytes[bucket];
      }
      MemoryUtil.putLong(address + ends[bucket], 0);
      MemoryUtil.putLong(end - Long.BYTES, 0);
      payloads.add(new Packed(bucket, start, (int) (end - start), stringBytes));
    }
    return payloads;
  }

  private static void writeHeaders(Shape shape, Places places, int bucket, long address) {
    MemoryUtil.putByte(address + places.nulls[bucket] - 1, (byte) (shape.nullable ? 1 : 0));
    for (int i = 0; i < shape.numbers.size(); i++) {
      long header = address + places.numbers.get(i)[bucket] - NUMBERS_HEADER_BYTES;
      MemoryUtil.putByte(header, (byte) shape.numbers.get(i).width());
      MemoryUtil.putLong(header + 1, shape.numbers.get(i).base());
    }
    if (shape.text != null) {
      long header = address + places.text[bucket] - TEXT_HEADER_BYTES;
      MemoryUtil.putLong(header, shape.text.bytes[bucket]);
      MemoryUtil.putInt(header + 8, shape.text.prefixBytes(bucket));
      MemoryUtil.putInt(header + 12, (int) shape.text.tailBytes(bucket));
    }
  }

  private long columnBytes(int bucket) {
    long size = 0;
    for (Shape shape : shapes) {
      size += 1 + bitmapBytes(shape, bucket);
      for (Narrowing numbers : shape.numbers) {
        size += NUMBERS_HEADER_BYTES + numberBytes(numbers, bucket);
      }
      size += shape.text == null ? 0 : TEXT_HEADER_BYTES + shape.text.packedBytes(bucket);
    }
    return size;
  }

  private Places place(Shape shape) {
    long[] nulls = append(1, bucket -> bitmapBytes(shape, bucket));
    List<long[]> numbers = new ArrayList<>();
    for (Narrowing narrowing : shape.numbers) {
      numbers.add(append(NUMBERS_HEADER_BYTES, bucket -> numberBytes(narrowing, bucket)));
    }
    long[] text = shape.text == null ? null : append(TEXT_HEADER_BYTES, shape.text::packedBytes);
    return new Places(nulls, numbers, text);
  }

  /** Adds a part to each payload, and returns where they start. */
  private long[] append(int headerBytes, IntToLongFunction size) {
    long[] parts = new long[rows.length];
    for (int bucket : used) {
      parts[bucket] = ends[bucket] + headerBytes;
      ends[bucket] = parts[bucket] + size.applyAsLong(bucket);
    }
    return parts;
  }

  private long bitmapBytes(Shape shape, int bucket) {
    return shape.nullable ? (rows[bucket] + 7L) / 8 : 0;
  }

  private long numberBytes(Narrowing numbers, int bucket) {
    return (long) numbers.width() * rows[bucket];
  }

  private static long padded(long end) {
    return end + SPARE_BYTES + 7 & -8;
  }
}
