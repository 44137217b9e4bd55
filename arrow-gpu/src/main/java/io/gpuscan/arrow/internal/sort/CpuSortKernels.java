package io.gpuscan.arrow.internal.sort;

import static io.gpuscan.arrow.internal.shim.MemoryUtil.getByte;
import static io.gpuscan.arrow.internal.shim.MemoryUtil.getLong;
import static io.gpuscan.arrow.internal.shim.MemoryUtil.putByte;
import static io.gpuscan.arrow.internal.shim.MemoryUtil.putLong;

import io.gpuscan.arrow.internal.column.Column;
import io.gpuscan.arrow.internal.runtime.Memory;
import io.gpuscan.arrow.internal.shim.MemoryUtil;
import java.util.BitSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;

/**
 * The steps of a sort in Java. Steps that read the same rows take turns on one block of them, so
 * that the rows come from memory only once.
 */
final class CpuSortKernels implements SortKernels {
  private static final int BLOCK_ROWS = 1024;

  private final Memory memory;
  private final int rows;
  private final long[] block;

  CpuSortKernels(Memory memory, int rows) {
    this.memory = memory;
    this.rows = rows;
    block = new long[Math.min(rows, BLOCK_ROWS)];
  }

  @Override
  public void keyRange(KeyField field, long range) {
    int first = 0;
    while (first < rows && !field.hasValue(first)) {
      first++;
    }
    // With the sign flipped, signed comparison gives unsigned order.
    long[] extremes = {Long.MAX_VALUE, Long.MIN_VALUE};
    for (int from = first; from < rows; from += BLOCK_ROWS) {
      int count = blockAt(from);
      field.load(0, from, count, field.flippedBits(first), block);
      widen(extremes, block, count);
    }
    putLong(range, ~(extremes[0] ^ Long.MIN_VALUE));
    putLong(range + 8, extremes[1] ^ Long.MIN_VALUE);
  }

  private static void widen(long[] extremes, long[] values, int count) {
    long minimum = extremes[0];
    long maximum = extremes[1];
    for (int i = 0; i < count; i++) {
      long bits = values[i] ^ Long.MIN_VALUE;
      minimum = bits < minimum ? bits : minimum;
      maximum = bits > maximum ? bits : maximum;
    }
    extremes[0] = minimum;
    extremes[1] = maximum;
  }

  @Override
  public void rankStrings(Column strings, long ranks) {
    StringRanks.write(strings, rows, memory, ranks);
  }

  /**
   * Sorts by the most significant word first. Each later word only orders the runs of rows that
   * still tie, which are small enough for the CPU's cache.
   */
  @Override
  public void sort(List<SortWord> layout, Map<Column, Column> targets, long edges, long numbers) {
    Map<Column, Column> unfilled = new IdentityHashMap<>(targets);
    BitSet runStarts = new BitSet();
    runStarts.set(rows);
    try (RadixSort sort = new RadixSort(memory, rows)) {
      for (int i = layout.size() - 1; i >= 0; i--) {
        SortWord word = layout.get(i);
        pack(word, i == layout.size() - 1 ? 0 : sort.order(), sort.words());
        for (int from = 0, to; from < rows; from = to) {
          to = runStarts.nextSetBit(from + 1);
          sort.sort(from, to, word.bits());
        }
        unpack(word, sort.words(), edges, unfilled);
        if (i > 0 && !splitRuns(sort.words(), runStarts)) {
          break;
        }
      }
      unfilled.forEach(new CpuGather(sort.order(), rows)::gather);
      if (numbers != 0) {
        MemoryUtil.copyMemory(sort.order(), numbers, 4L * rows);
      }
    }
  }

  private int blockAt(int from) {
    return Math.min(BLOCK_ROWS, rows - from);
  }

  private void pack(SortWord word, long order, long words) {
    for (int from = 0; from < rows; from += BLOCK_ROWS) {
      for (SortWord.Placed placed : word.fields()) {
        KeyField field = placed.field();
        field.load(order, from, blockAt(from), field.base(), block);
        place(field, block, blockAt(from), words + 8L * from);
      }
    }
  }

  /**
   * Adds a field to the words. The field at shift 0 comes first, so it overwrites the old contents.
   */
  private static void place(KeyField field, long[] bits, int count, long words) {
    long base = field.base();
    int shift = field.shift();
    if (shift == 0) {
      for (int i = 0; i < count; i++) {
        putLong(words + 8L * i, bits[i] - base);
      }
    } else {
      for (int i = 0; i < count; i++) {
        putLong(words + 8L * i, getLong(words + 8L * i) | bits[i] - base << shift);
      }
    }
  }

  /**
   * Reads what it can from the sorted words: the edges, and the values of plain 64-bit key columns,
   * which then need no gather.
   */
  private void unpack(SortWord word, long words, long edges, Map<Column, Column> unfilled) {
    Map<SortWord.Placed, Column> restored = new IdentityHashMap<>();
    for (SortWord.Placed placed : word.fields()) {
      Column column = placed.field().column();
      if (column.isPlainLongs() && unfilled.containsKey(column)) {
        restored.put(placed, unfilled.remove(column));
      }
    }
    for (int from = 0; from < rows; from += BLOCK_ROWS) {
      int first = from;
      int end = from + blockAt(from);
      markEdges(word, words, Math.max(1, from), end, edges);
      restored.forEach((placed, target) -> restore(placed, words, first, end, target.data()));
    }
  }

  private static void markEdges(SortWord word, long words, int from, int to, long edges) {
    long partitionMask = word.partitionMask();
    long peerMask = word.peerMask();
    long before = getLong(words + 8L * from - 8);
    for (int i = from; i < to; i++) {
      long bits = getLong(words + 8L * i);
      int edge =
          (((bits ^ before) & partitionMask) != 0 ? SortedRows.KEY_EDGE : 0)
              | (((bits ^ before) & peerMask) != 0 ? SortedRows.PEER_EDGE : 0);
      putByte(edges + i, (byte) (getByte(edges + i) | edge));
      before = bits;
    }
  }

  private static void restore(SortWord.Placed placed, long words, int from, int to, long target) {
    long mask = -1L >>> 64 - placed.width();
    long base = placed.field().base();
    long flip = placed.field().flip() ^ Long.MIN_VALUE;
    int shift = placed.field().shift();
    for (int i = from; i < to; i++) {
      putLong(target + 8L * i, (getLong(words + 8L * i) >>> shift & mask) + base ^ flip);
    }
  }

  /** Starts a run wherever the words change. Returns whether any run still has two rows. */
  private boolean splitRuns(long words, BitSet starts) {
    for (int i = 1; i < rows; i++) {
      if (getLong(words + 8L * i) != getLong(words + 8L * i - 8)) {
        starts.set(i);
      }
    }
    return starts.cardinality() < rows;
  }
}
