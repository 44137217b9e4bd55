package io.gpuscan.spark.internal.topk;

import java.util.Arrays;

/**
 * The best few {@link OrderPrefix}es seen so far for each key, in order. Once a key has as many as
 * the limit, the last is its threshold, and any row that sorts after it has lost.
 */
final class Leaders {
  private final TopK top;
  private final int words;
  private final int stride;
  private final int maxKeys;
  private long[] prefixes = new long[0];
  private int[] counts = new int[0];

  /** The first word of each key's threshold, in an array of its own that fits the CPU's cache. */
  private long[] firstWords = new long[0];

  Leaders(TopK top, int words, int maxKeys) {
    this.top = top;
    this.words = words;
    this.stride = top.limit() * words;
    this.maxKeys = maxKeys;
  }

  static long bytesPerKey(TopK top, int words) {
    return 8L * top.limit() * words + Integer.BYTES + Long.BYTES;
  }

  /** Makes room for every key number below {@code keys}. */
  void reserve(int keys) {
    int before = counts.length;
    if (keys > before) {
      int size = Math.min(maxKeys, Math.max(keys, 2 * before));
      prefixes = Arrays.copyOf(prefixes, size * stride);
      counts = Arrays.copyOf(counts, size);
      firstWords = Arrays.copyOf(firstWords, size);
      Arrays.fill(firstWords, before, size, -1);
    }
  }

  void clear() {
    Arrays.fill(counts, 0);
    Arrays.fill(firstWords, -1);
  }

  /** Whether a row loses by its first word alone. */
  boolean beat(int key, long firstWord) {
    return Long.compareUnsigned(firstWord, firstWords[key]) > 0;
  }

  boolean beat(int key, long[] prefix) {
    return counts[key] == top.limit() && compare(prefix, (key + 1) * stride - words) > 0;
  }

  /**
   * Enters a row among its key's best, if it is good enough. Add each row only once, or it would
   * count as two.
   */
  void add(int key, long[] prefix) {
    int start = key * stride;
    int count = counts[key];
    int place = placeAfterTies(start, count, prefix);
    int at = start + place * words;
    if (place == top.limit() || (top.dense() && place > 0 && compare(prefix, at - words) == 0)) {
      return;
    }
    count = Math.min(count + 1, top.limit());
    System.arraycopy(prefixes, at, prefixes, at + words, (count - 1 - place) * words);
    System.arraycopy(prefix, 0, prefixes, at, words);
    counts[key] = count;
    if (count == top.limit()) {
      firstWords[key] = prefixes[start + stride - words];
    }
  }

  private int placeAfterTies(int start, int count, long[] prefix) {
    int low = 0;
    int high = count;
    while (low < high) {
      int middle = (low + high) >>> 1;
      if (compare(prefix, start + middle * words) < 0) {
        high = middle;
      } else {
        low = middle + 1;
      }
    }
    return low;
  }

  private int compare(long[] prefix, int at) {
    for (int word = 0; word < words; word++) {
      if (prefix[word] != prefixes[at + word]) {
        return Long.compareUnsigned(prefix[word], prefixes[at + word]);
      }
    }
    return 0;
  }
}
