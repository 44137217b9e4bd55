package io.gpuscan.spark.internal.vectors;

import io.gpuscan.arrow.internal.column.Column;
import io.gpuscan.arrow.internal.column.ColumnType;
import io.gpuscan.arrow.internal.function.FrameMembers;
import io.gpuscan.arrow.internal.function.Output;
import io.gpuscan.sql.internal.interop.Errors;
import java.util.Arrays;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.UserDefinedType;
import org.apache.spark.unsafe.Platform;

/**
 * Writes the results of {@code collect_list} or {@code collect_set} as {@link Encoding#OPAQUE}
 * arrays, a batch at a time. So the arrays of a task never all exist at once. {@link NestedVector}
 * describes the layout.
 */
public final class ListWriter {
  private static final long BASE = Platform.BYTE_ARRAY_OFFSET;

  /** An array is the only field of a row, which has a word of null bits and a slot before it. */
  private static final int ROW_BYTES = 16;

  private static final int MAX_BYTES = Integer.MAX_VALUE - 16;

  private final Encoding encoding;
  private final int slotBytes;
  private final int maxBatchBytes;
  private FrameMembers members = new FrameMembers();
  private byte[] bytes = new byte[0];
  private long[] offsets = new long[1];
  private int used;

  // The rows whose arrays are in the buffer. If another column shortens the batch, the rest of them
  // wait for the next.
  private long firstRow;
  private int rows;

  public ListWriter(DataType element, int maxBatchBytes) {
    this.maxBatchBytes = maxBatchBytes;
    encoding = Encoding.of(element);
    slotBytes = Math.min(Long.BYTES, encoding.columnType().width());
  }

  /** False for the rare types that have a fixed width in Spark, but no encoding of their own. */
  public static boolean canHold(DataType element) {
    DataType stored = element instanceof UserDefinedType<?> user ? user.sqlType() : element;
    return Encoding.of(element) != Encoding.OPAQUE || !UnsafeRow.isFixedLength(stored);
  }

  /** Forgets its place, before the results of the next step. */
  public void restart() {
    members = new FrameMembers();
    rows = 0;
  }

  /**
   * Writes the arrays from a row on, and returns how many fit a batch. That is at least one. It
   * overwrites the last batch.
   *
   * @param results of the function
   */
  public int write(List<Output> results, long from, int most) {
    members.read(results);
    dropBefore(from);
    if (offsets.length <= most) {
      offsets = Arrays.copyOf(offsets, most + 1);
    }
    while (rows < most && (rows == 0 || used < maxBatchBytes)) {
      members.moveTo(firstRow + rows);
      writeArray();
      offsets[++rows] = used;
    }
    return Math.min(rows, most);
  }

  /**
   * Points a vector at the first {@code count} arrays, with no copy. They last until the next
   * write.
   */
  public void showIn(BatchVector vector, int count) {
    vector.show(bytes, offsets, count);
  }

  private void dropBefore(long from) {
    int dropped = rows == 0 ? 0 : (int) (from - firstRow);
    rows -= dropped;
    int start = rows == 0 ? used : (int) offsets[dropped];
    used -= start;
    System.arraycopy(bytes, start, bytes, 0, used);
    for (int i = 1; i <= rows; i++) {
      offsets[i] = offsets[dropped + i] - start;
    }
    firstRow = from;
  }

  private void writeArray() {
    int size = members.size();
    long header = Long.BYTES + (size + 63L) / 64 * Long.BYTES;
    int row = take(ROW_BYTES + header + (long) size * slotBytes);
    int array = row + ROW_BYTES;
    long slots = BASE + array + header;
    putWord(row, 0);
    putWord(array, size);
    for (int at = Long.BYTES; at < header; at += Long.BYTES) {
      putWord(array + at, 0);
    }
    Column values = members.values();
    if (encoding.columnType() == ColumnType.BYTES || encoding == Encoding.LARGE_DECIMAL) {
      for (int i = 0; i < size; i++) {
        long start = used - array;
        long length = append(values, members.position(i));
        Platform.putLong(bytes, slots + 8L * i, start << 32 | length);
      }
    } else {
      writeSlots(values, slots, size);
    }
    putWord(row + Long.BYTES, (long) ROW_BYTES << 32 | used - array);
  }

  private void writeSlots(Column values, long slots, int size) {
    for (int i = 0; i < size; i++) {
      long bits = values.bits(members.position(i));
      long slot = slots + (long) slotBytes * i;
      switch (slotBytes) {
        case 8 -> Platform.putLong(bytes, slot, bits);
        case 4 -> Platform.putInt(bytes, slot, (int) bits);
        case 2 -> Platform.putShort(bytes, slot, (short) bits);
        default -> Platform.putByte(bytes, slot, (byte) bits);
      }
    }
  }

  /** Writes a value that does not fit its slot, and returns its length. */
  private int append(Column values, long position) {
    if (encoding == Encoding.LARGE_DECIMAL) {
      byte[] digits =
          Int128s.toBigInteger(values.bits(position), values.highBits(position)).toByteArray();
      int at = take(digits.length);
      System.arraycopy(digits, 0, bytes, at, digits.length);
      return digits.length;
    }
    // A nested value is stored as a row too, and its length is the low half of that row's slot.
    boolean nested = encoding == Encoding.OPAQUE;
    long start = values.offset(position);
    int length = nested ? (int) values.word(start / Long.BYTES + 1) : values.length(position);
    long target = BASE + take(length);
    values
        .values()
        .read(
            start + (nested ? ROW_BYTES : 0),
            length,
            (address, at, part) -> Platform.copyMemory(null, address, bytes, target + at, part));
    return length;
  }

  /**
   * Reserves room in whole words, and zeroes the last for padding, as Spark compares arrays by
   * bytes.
   */
  private int take(long length) {
    int start = used;
    long end = start + (length + 7 & -8);
    if (end > MAX_BYTES) {
      throw Errors.badData(
          "An array of %d values is over Spark's limit of 2 GiB. Collect over a narrower frame."
              .formatted(members.size()));
    } else if (end > bytes.length) {
      bytes = Arrays.copyOf(bytes, (int) Math.min(MAX_BYTES, end + end / 2));
    }
    used = (int) end;
    if (length > 0) {
      putWord(used - Long.BYTES, 0);
    }
    return start;
  }

  private void putWord(int at, long word) {
    Platform.putLong(bytes, BASE + at, word);
  }
}
