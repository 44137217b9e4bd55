package io.gpuscan.arrow.internal.column;

import io.gpuscan.arrow.internal.runtime.Memory;
import io.gpuscan.arrow.internal.shim.MemoryUtil;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Owns host columns and fills them, column by column: write the rows from {@link #rows} on, then
 * call {@link #addRows}. A row is valid until it is set to NULL, and a NULL string must be empty.
 */
public final class TableBuilder implements AutoCloseable {
  private final Column[] columns;
  private final boolean[] hasNulls;
  private Memory memory;
  private int capacity;

  /** How many rows it accepts until it is next cleared. It is at most the capacity. */
  private int limit;

  private int rows;

  public TableBuilder(Memory memory, List<ColumnType> types, int capacity) {
    this(memory, types, capacity, new long[types.size()]);
  }

  /**
   * @param stringBytes by column index, the room for text that each string column starts with. A
   *     column grows when it needs more.
   */
  public TableBuilder(Memory memory, List<ColumnType> types, int capacity, long[] stringBytes) {
    this.memory = memory;
    this.capacity = capacity;
    this.limit = capacity;
    this.columns = new Column[types.size()];
    this.hasNulls = new boolean[types.size()];
    for (int i = 0; i < columns.length; i++) {
      columns[i] = emptyColumn(types.get(i), stringBytes[i]);
    }
  }

  private Column emptyColumn(ColumnType type, long stringBytes) {
    Column column = Column.allocate(memory, type, capacity, true, stringBytes);
    column.setAllValid(capacity);
    if (type == ColumnType.BYTES) {
      column.setOffset(0, 0);
    }
    return column;
  }

  public int rows() {
    return rows;
  }

  public int freeRows() {
    return limit - rows;
  }

  public int columnCount() {
    return columns.length;
  }

  /** A column moves when it grows, so do not keep the result. */
  public Column column(int index) {
    return columns[index];
  }

  public void setNull(int index, int row) {
    hasNulls[index] = true;
    columns[index].setNull(row);
  }

  /** Sets a row to NULL, with a value that is zero or empty. */
  public void putNull(int index, int row) {
    setNull(index, row);
    if (columns[index].type() == ColumnType.BYTES) {
      putString(index, row, 0);
    } else {
      columns[index].setBits(row, 0, 0);
    }
  }

  /** Gives a row's string its length, and returns where to write it. */
  public long putString(int index, int row, int length) {
    long address = reserveStrings(index, row, length);
    columns[index].setOffset(row + 1, columns[index].offset(row) + length);
    return address;
  }

  /** Makes room for the strings that start at a row, and returns where to write them. */
  public long reserveStrings(int index, int row, long bytes) {
    Column column = columns[index];
    long used = column.offset(row);
    if (used + bytes > column.dataBytes()) {
      long size = Math.max(used + bytes, 2 * column.dataBytes());
      Column grown = Column.allocate(memory, ColumnType.BYTES, capacity, true, size);
      MemoryUtil.copyMemory(column.data(), grown.data(), used);
      MemoryUtil.copyMemory(column.validity(), grown.validity(), (capacity + 7L) / 8);
      MemoryUtil.copyMemory(column.offsets(), grown.offsets(), 8L * row + 8);
      column.close();
      columns[index] = grown;
    }
    return columns[index].data() + used;
  }

  /** Writes the next row of one column from another column, cutting a string at a length. */
  public void putValue(int index, Column from, int row, int maxLength) {
    if (!from.isValid(row)) {
      putNull(index, rows);
    } else if (from.type() == ColumnType.BYTES) {
      int length = Math.min(maxLength, from.length(row));
      Bytes.append(from.address(row), putString(index, rows, length), length);
    } else {
      columns[index].setBits(rows, from.bits(row), from.highBits(row));
    }
  }

  public void addRows(int count) {
    if (count > freeRows()) {
      throw new IllegalStateException(count + " more rows do not fit a table of " + limit);
    }
    rows += count;
  }

  /** The bytes of all the strings in the rows so far. */
  public long stringBytes() {
    long bytes = 0;
    for (Column column : columns) {
      bytes += column.type() == ColumnType.BYTES ? column.offset(rows) : 0;
    }
    return bytes;
  }

  /** A view of the rows so far, good until the next write. */
  public Table table() {
    return new Table(
        IntStream.range(0, columns.length)
            .mapToObj(i -> columns[i].view(rows, hasNulls[i]))
            .toList(),
        rows);
  }

  /** Keeps only the listed rows, which must ascend. */
  public void retain(int[] kept, int count) {
    for (int i = 0; i < columns.length; i++) {
      Column column = columns[i];
      if (column.type() == ColumnType.BYTES) {
        retainStrings(column, kept, count);
      } else {
        for (int row = 0; row < count; row++) {
          column.setBits(row, column.bits(kept[row]), column.highBits(kept[row]));
        }
      }
      if (hasNulls[i]) {
        retainNulls(column, kept, count);
      }
    }
    rows = count;
  }

  /**
   * Compacts strings in place. That is safe because an offset is overwritten before it is read only
   * while no row has been dropped yet, and then it gets the value that it had.
   */
  private static void retainStrings(Column column, int[] kept, int count) {
    long end = 0;
    for (int row = 0; row < count; row++) {
      int length = column.length(kept[row]);
      MemoryUtil.copyMemory(column.address(kept[row]), column.data() + end, length);
      end += length;
      column.setOffset(row + 1, end);
    }
  }

  private void retainNulls(Column column, int[] kept, int count) {
    for (int first = 0; first < rows; first += 8) {
      int bits = -1;
      for (int row = first; row < Math.min(count, first + 8); row++) {
        bits &= column.isValid(kept[row]) ? -1 : ~(1 << row - first);
      }
      MemoryUtil.putByte(column.validity() + first / 8, (byte) bits);
    }
  }

  /** Drops the rows, and moves to other memory with another capacity. */
  public void moveTo(Memory other, int newCapacity) {
    clear();
    memory = other;
    capacity = newCapacity;
    limit = newCapacity;
    for (int i = 0; i < columns.length; i++) {
      try (Column old = columns[i]) {
        columns[i] = emptyColumn(old.type(), 0);
      }
    }
  }

  public void clear() {
    clear(capacity);
  }

  /** Drops the rows, and accepts at most {@code mostRows} until it is next cleared. */
  public void clear(long mostRows) {
    limit = (int) Math.min(capacity, mostRows);
    for (int i = 0; i < columns.length; i++) {
      if (hasNulls[i]) {
        columns[i].setAllValid(capacity);
        hasNulls[i] = false;
      }
    }
    rows = 0;
  }

  @Override
  public void close() {
    Arrays.stream(columns).forEach(Column::close);
  }
}
