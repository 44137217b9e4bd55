package io.gpuscan.arrow.internal.sort;

import static io.gpuscan.arrow.internal.shim.MemoryUtil.getInt;
import static io.gpuscan.arrow.internal.shim.MemoryUtil.getLong;
import static io.gpuscan.arrow.internal.shim.MemoryUtil.putInt;
import static io.gpuscan.arrow.internal.shim.MemoryUtil.putLong;

import io.gpuscan.arrow.internal.runtime.Buffer;
import io.gpuscan.arrow.internal.runtime.Memory;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * Holds unsigned words with their row numbers, and sorts them stably. It goes from the most
 * significant digit down, so after the first pass the work stays in cache, and it skips bits that
 * do not vary.
 */
final class RadixSort implements AutoCloseable {
  /** This many pairs, and a copy of them, fit in a core's own cache. */
  private static final int CACHED_ROWS = 1 << 15;

  private static final int CACHED_DIGIT_BITS = 12;

  /**
   * A narrower digit for ranges beyond the cache. Each bucket writes to two pages of memory, and
   * the core's TLB holds only a limited number.
   */
  private static final int UNCACHED_DIGIT_BITS = 8;

  private static final int INSERTION_ROWS = 24;

  private record Pairs(long words, long order) {
    static Pairs at(long address, int rows) {
      return new Pairs(address, address + 8L * rows);
    }
  }

  private final Buffer memory;
  private final Pairs home;
  private final Pairs spare;

  /**
   * A small target that is reused for every range that fits it, and so stays in the cache. Null if
   * the whole sort is small.
   */
  private final Pairs cached;

  private final List<int[]> endsByDepth = new ArrayList<>();

  /**
   * The row numbers start in ascending order. The caller writes the {@link #words} before sorting.
   */
  RadixSort(Memory source, int rows) {
    long bytes = 12L * rows + 4 & -8;
    boolean large = rows >= 4 * CACHED_ROWS;
    memory = source.allocate(2 * bytes + (large ? 12L * CACHED_ROWS : 0));
    home = Pairs.at(memory.address(), rows);
    spare = Pairs.at(memory.address() + bytes, rows);
    cached = large ? Pairs.at(memory.address() + 2 * bytes, CACHED_ROWS) : null;
    for (int row = 0; row < rows; row++) {
      putInt(home.order + 4L * row, row);
    }
  }

  long words() {
    return home.words;
  }

  /** The address of the 32-bit row numbers. */
  long order() {
    return home.order;
  }

  /** Sorts a range whose words differ only in their lowest {@code bits} bits. */
  void sort(int from, int to, int bits) {
    if (!isSorted(home.words, from, to)) {
      sort(home, cachedOr(spare, from, to), from, to, bits, 0);
    }
  }

  /**
   * Sorts a range that now lies in {@code source}, using {@code target} as scratch space. The
   * result always ends up in {@link #home}.
   */
  private void sort(Pairs source, Pairs target, int from, int to, int mayVary, int depth) {
    int rows = to - from;
    int top = rows <= INSERTION_ROWS ? 0 : varyingBits(source.words, from, to, mayVary);
    if (top == 0) {
      insertHome(source, from, to);
      return;
    }
    int wanted = 33 - Integer.numberOfLeadingZeros(rows);
    int bits =
        Math.min(
            top, rows > CACHED_ROWS ? UNCACHED_DIGIT_BITS : Math.min(CACHED_DIGIT_BITS, wanted));
    if (depth == endsByDepth.size()) {
      endsByDepth.add(new int[1 << CACHED_DIGIT_BITS]);
    }
    int[] ends = endsByDepth.get(depth);
    int largest = count(source.words, from, to, top - bits, (1 << bits) - 1, ends);
    distribute(source, target, from, to, top - bits, (1 << bits) - 1, ends);
    // Buckets are in order already, so one insertion pass finishes a whole run of small ones.
    int smallRun = from;
    for (int digit = 0, start = from; largest > INSERTION_ROWS && digit < 1 << bits; digit++) {
      int end = ends[digit];
      if (end - start > INSERTION_ROWS) {
        insertHome(target, smallRun, start);
        Pairs free = rows > CACHED_ROWS ? cachedOr(source, start, end) : source;
        sort(target, free, start, end, top - bits, depth + 1);
        smallRun = end;
      }
      start = end;
    }
    insertHome(target, smallRun, to);
  }

  private Pairs cachedOr(Pairs other, int from, int to) {
    return cached == null || to - from > CACHED_ROWS
        ? other
        : new Pairs(cached.words - 8L * from, cached.order - 4L * from);
  }

  private static boolean isSorted(long words, int from, int to) {
    for (int i = from + 1; i < to; i++) {
      if (Long.compareUnsigned(getLong(words + 8L * i - 8), getLong(words + 8L * i)) > 0) {
        return false;
      }
    }
    return true;
  }

  /**
   * How many low bits it takes to cover all the differences between the words. It stops reading
   * once that reaches {@code most}.
   */
  private static int varyingBits(long words, int from, int to, int most) {
    long first = getLong(words + 8L * from);
    long varying = 0;
    for (int i = from; i < to && most > 0 && varying >>> most - 1 == 0; i++) {
      varying |= getLong(words + 8L * i) ^ first;
    }
    return 64 - Long.numberOfLeadingZeros(varying);
  }

  /**
   * Counts the rows of each digit, and leaves the start of each digit's bucket in the cursors.
   * Returns a bound on the largest bucket, which is less than twice its real size.
   */
  private static int count(long words, int from, int to, int shift, int mask, int[] cursors) {
    Arrays.fill(cursors, 0, mask + 1, 0);
    for (int i = from; i < to; i++) {
      cursors[(int) (getLong(words + 8L * i) >>> shift) & mask]++;
    }
    int start = from;
    int sizes = 0;
    for (int digit = 0; digit <= mask; digit++) {
      int rows = cursors[digit];
      cursors[digit] = start;
      start += rows;
      sizes |= rows;
    }
    return sizes;
  }

  private static void distribute(
      Pairs source, Pairs target, int from, int to, int shift, int mask, int[] cursors) {
    long fromWords = source.words;
    long fromOrder = source.order;
    long toWords = target.words;
    long toOrder = target.order;
    for (int i = from; i < to; i++) {
      long word = getLong(fromWords + 8L * i);
      int at = cursors[(int) (word >>> shift) & mask]++;
      putLong(toWords + 8L * at, word);
      putInt(toOrder + 4L * at, getInt(fromOrder + 4L * i));
    }
  }

  private void insertHome(Pairs source, int from, int to) {
    long fromWords = source.words;
    long fromOrder = source.order;
    long words = home.words;
    long order = home.order;
    long highest = Long.MIN_VALUE;
    for (int i = from; i < to; i++) {
      long word = getLong(fromWords + 8L * i);
      int row = getInt(fromOrder + 4L * i);
      long signed = word + Long.MIN_VALUE;
      long at = i;
      if (signed >= highest) {
        highest = signed;
      } else {
        do {
          putLong(words + 8 * at, getLong(words + 8 * at - 8));
          putInt(order + 4 * at, getInt(order + 4 * at - 4));
          at--;
        } while (at > from && getLong(words + 8 * at - 8) + Long.MIN_VALUE > signed);
      }
      putLong(words + 8 * at, word);
      putInt(order + 4 * at, row);
    }
  }

  @Override
  public void close() {
    memory.close();
  }
}
