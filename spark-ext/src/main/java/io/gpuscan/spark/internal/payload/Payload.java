package io.gpuscan.spark.internal.payload;

import static io.gpuscan.arrow.internal.pack.PayloadLayout.HEADER_BYTES;
import static io.gpuscan.arrow.internal.pack.PayloadLayout.NUMBERS_HEADER_BYTES;
import static io.gpuscan.arrow.internal.pack.PayloadLayout.TEXT_HEADER_BYTES;

import io.gpuscan.arrow.internal.column.Column;
import io.gpuscan.arrow.internal.column.ColumnType;
import io.gpuscan.arrow.internal.column.NarrowColumn;
import io.gpuscan.arrow.internal.column.Table;
import io.gpuscan.arrow.internal.column.TableBuilder;
import io.gpuscan.arrow.internal.pack.Buckets;
import io.gpuscan.arrow.internal.pack.Packed;
import io.gpuscan.arrow.internal.pack.Packer;
import io.gpuscan.arrow.internal.pack.Packing;
import io.gpuscan.arrow.internal.pack.PayloadLayout;
import io.gpuscan.arrow.internal.pack.Tallies;
import io.gpuscan.arrow.internal.runtime.CpuEngine;
import io.gpuscan.arrow.internal.runtime.EngineStream;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.unsafe.Platform;

/**
 * Rows packed by column, on or off the heap, in the format of {@link PayloadLayout}.
 *
 * <p>The origin is the index of the input partition that the rows came from. The position orders
 * the payloads of one origin and bucket. Together they keep tied rows in their input order, since a
 * shuffle may deliver payloads in any order, even those of one map task.
 */
public record Payload(Object base, long offset, int size) {
  public static Payload of(Packed packed) {
    return new Payload(null, packed.address(), packed.size());
  }

  /** Packs a small table of at least one row on the CPU, and returns the bytes of its payload. */
  public static byte[] bytesOf(Table table, int origin) {
    try (EngineStream cpu = CpuEngine.get().openStream(Long.MAX_VALUE);
        Packer packer = Packer.on(CpuEngine.get(), Packing.by(Buckets.ONE), cpu)) {
      return of(packer.pack(table, origin, Tallies.NONE, cpu).get(0)).toBytes();
    }
  }

  public static Payload of(byte[] bytes) {
    return new Payload(bytes, Platform.BYTE_ARRAY_OFFSET, bytes.length);
  }

  public static Payload of(InternalRow shuffled) {
    UnsafeRow row = (UnsafeRow) shuffled;
    return new Payload(row.getBaseObject(), row.getBaseOffset(), row.getSizeInBytes());
  }

  /**
   * Views the payload as a row for the shuffle. Spark's serializer moves a row as plain bytes, and
   * never looks at its fields.
   */
  public UnsafeRow asRow() {
    UnsafeRow row = new UnsafeRow(1);
    row.pointTo(base, offset, size);
    return row;
  }

  public byte[] toBytes() {
    byte[] bytes = new byte[size];
    Platform.copyMemory(base, offset, bytes, Platform.BYTE_ARRAY_OFFSET, size);
    return bytes;
  }

  public int origin() {
    return Platform.getInt(base, offset);
  }

  public int rows() {
    return Platform.getInt(base, offset + 4);
  }

  /** The sum of its rows' hashes, or zero if it was packed without one. */
  public long fingerprint() {
    return Platform.getLong(base, offset + 8);
  }

  /** In a window's first shuffle, how many rows of the same origin and bucket come before these. */
  public long position() {
    return Platform.getLong(base, offset + 16);
  }

  public void setPosition(long position) {
    Platform.putLong(base, offset + 16, position);
  }

  /** Where each column lies in the payload. A 128-bit column has two runs, one for each word. */
  public List<NarrowColumn.Run> runs(List<ColumnType> types) {
    List<NarrowColumn.Run> runs = new ArrayList<>(types.size());
    long at = offset + HEADER_BYTES;
    for (int column = 0; column < types.size(); column++) {
      int nulls = Platform.getByte(base, at) == 0 ? NarrowColumn.NO_NULLS : place(at + 1);
      at = afterNulls(at);
      for (int word = 0; 8 * word < types.get(column).width(); word++) {
        int values = place(at + NUMBERS_HEADER_BYTES);
        int width = Platform.getByte(base, at);
        long minimum = Platform.getLong(base, at + 1);
        at = afterNumbers(at);
        NarrowColumn.Text text = NarrowColumn.Text.NONE;
        if (types.get(column) == ColumnType.BYTES) {
          text =
              new NarrowColumn.Text(
                  place(at + TEXT_HEADER_BYTES), prefixBytes(at), Platform.getLong(base, at));
          at = afterText(at);
        }
        runs.add(new NarrowColumn.Run(column, word, nulls, values, width, minimum, text));
      }
    }
    return runs;
  }

  public void appendTo(TableBuilder table) {
    appendTo(table, 0, rows());
  }

  /** Unpacks a range of the rows. */
  public void appendTo(TableBuilder table, int from, int to) {
    if (to - from > table.freeRows()) {
      throw new IllegalStateException((to - from) + " rows do not fit in " + table.freeRows());
    }
    long at = offset + HEADER_BYTES;
    for (int i = 0; i < table.columnCount(); i++) {
      if (Platform.getByte(base, at) != 0) {
        readNulls(at + 1, from, to, table, i);
      }
      at = afterNulls(at);
      Column column = table.column(i);
      if (column.type() == ColumnType.BYTES) {
        at = readStrings(at, from, to, table, i);
        continue;
      }
      int width = column.type().width();
      for (int word = 0; word < width; word += 8) {
        readNumbers(at, from, to, column.address(table.rows()) + word, width);
        at = afterNumbers(at);
      }
    }
    table.addRows(to - from);
  }

  private int place(long at) {
    return (int) (at - offset);
  }

  private int prefixBytes(long text) {
    return Platform.getInt(base, text + 8);
  }

  private long afterText(long at) {
    return at + TEXT_HEADER_BYTES + prefixBytes(at) + Platform.getInt(base, at + 12);
  }

  private long afterNulls(long at) {
    return at + 1 + (Platform.getByte(base, at) == 0 ? 0 : (rows() + 7) / 8);
  }

  private long afterNumbers(long at) {
    return at + NUMBERS_HEADER_BYTES + (long) Platform.getByte(base, at) * rows();
  }

  private void readNulls(long bitmap, int from, int to, TableBuilder table, int index) {
    for (int first = from & -64; first < to; first += 64) {
      for (long bits = Platform.getLong(base, bitmap + first / 8); bits != 0; bits &= bits - 1) {
        int row = first + Long.numberOfTrailingZeros(bits);
        if (row >= from && row < to) {
          table.setNull(index, table.rows() + row - from);
        }
      }
    }
  }

  /**
   * Widens a range of narrowed numbers. Each store writes 8 bytes even if the column is narrower:
   * the excess is overwritten by the next value, or lands in the column's padding.
   */
  private void readNumbers(long at, int from, int to, long target, int stride) {
    int width = Platform.getByte(base, at);
    long minimum = Platform.getLong(base, at + 1);
    long source = at + NUMBERS_HEADER_BYTES + (long) width * from;
    if (width == stride && minimum == 0) {
      Platform.copyMemory(base, source, null, target, (long) width * (to - from));
      return;
    }
    long mask = width == 8 ? -1 : (1L << 8 * width) - 1;
    Object object = base;
    for (int i = from; i < to; i++) {
      Platform.putLong(null, target, minimum + (Platform.getLong(object, source) & mask));
      source += width;
      target += stride;
    }
  }

  private long readStrings(long at, int from, int to, TableBuilder table, int index) {
    long lengths = table.column(index).offsets() + 8L * table.rows() + 8;
    long text = afterNumbers(at);
    int prefix = prefixBytes(text);
    long tails = text + TEXT_HEADER_BYTES + prefix;
    for (int row = 0; row < from; row++) {
      readNumbers(at, row, row + 1, lengths, 8);
      tails += Math.max(0, Platform.getLong(null, lengths) - prefix);
    }
    readNumbers(at, from, to, lengths, 8);
    long start = Platform.getLong(null, lengths - 8);
    long end = start;
    for (int i = 0; i < to - from; i++) {
      end += Platform.getLong(null, lengths + 8L * i);
      Platform.putLong(null, lengths + 8L * i, end);
    }
    Column before = table.column(index);
    if (end > before.dataBytes()) {
      // Make room and start again, since growing the column drops the offsets just written.
      table.reserveStrings(index, table.rows(), end - start);
      return readStrings(at, from, to, table, index);
    }
    if (prefix == 0) {
      Platform.copyMemory(base, tails, null, before.data() + start, end - start);
    } else {
      joinStrings(text, tails, before.data(), lengths - 8, to - from);
    }
    return afterText(text);
  }

  /**
   * Rebuilds each string from the shared prefix and its own tail. A row that is shorter than the
   * prefix is a NULL, and has no tail.
   */
  private void joinStrings(long text, long firstTail, long data, long offsets, int rows) {
    int prefix = prefixBytes(text);
    long tail = firstTail;
    for (int i = 0; i < rows; i++) {
      long start = Platform.getLong(null, offsets + 8L * i);
      long rest = Platform.getLong(null, offsets + 8L * i + 8) - start - prefix;
      if (rest >= 0) {
        copyWords(text + TEXT_HEADER_BYTES, data + start, prefix);
        copyWords(tail, data + start + prefix, rest);
        tail += rest;
      }
    }
  }

  private void copyWords(long source, long target, long bytes) {
    if (bytes > 64) {
      Platform.copyMemory(base, source, null, target, bytes);
      return;
    }
    for (long at = 0; at < bytes; at += 8) {
      Platform.putLong(null, target + at, Platform.getLong(base, source + at));
    }
  }
}
