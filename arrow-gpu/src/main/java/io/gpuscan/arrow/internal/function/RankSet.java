package io.gpuscan.arrow.internal.function;

import java.util.Arrays;

/**
 * A set of ranks, with a bit for each, that can find its nth member. Each cursor remembers where
 * its last search ended, and the next answer is nearly always close by. To cross longer distances,
 * the set keeps a count of members for every 64 words, for every 64 of those, and so on.
 */
final class RankSet {
  private static final int FAN_BITS = 6;
  private static final int LEVELS = 3;

  private long[] words = new long[0];

  /** At each level from 1, the members in each run of 64 ^ level words. */
  private final int[][] counts = new int[LEVELS + 1][];

  private int levels;

  // Each cursor's word, and the members in the words before it.
  private final int[] cursors;
  private final long[] before;

  RankSet(int cursorCount) {
    cursors = new int[cursorCount];
    before = new long[cursorCount];
  }

  /** Empties the set, and makes room for the ranks below a limit. */
  void clear(long limit) {
    int size = Math.toIntExact(limit / Long.SIZE + 1);
    if (words.length < size) {
      words = new long[size];
      Arrays.setAll(counts, level -> new int[level == 0 ? 0 : (size >>> FAN_BITS * level) + 1]);
    }
    Arrays.fill(words, 0, size, 0);
    levels = Math.min(LEVELS, (31 - Integer.numberOfLeadingZeros(size)) / FAN_BITS);
    for (int level = 1; level <= levels; level++) {
      Arrays.fill(counts[level], 0, (size >>> FAN_BITS * level) + 1, 0);
    }
    Arrays.fill(cursors, 0);
    Arrays.fill(before, 0);
  }

  /** Adds a rank if the change is 1, and removes it if that is -1. */
  void toggle(long rank, int change) {
    int word = (int) (rank >>> 6);
    words[word] ^= 1L << rank;
    for (int level = 1; level <= levels; level++) {
      counts[level][word >>> FAN_BITS * level] += change;
    }
    for (int i = 0; i < cursors.length; i++) {
      before[i] += change & (word - cursors[i]) >> 31;
    }
  }

  /** The member at a place, counted from 0. The set must have more members than that. */
  long at(int cursor, long place) {
    int word = cursors[cursor];
    long passed = before[cursor];
    while (passed > place) {
      int level = levelAt(word);
      while (level > 0 && passed - members(level, word - 1) <= place) {
        level--;
      }
      passed -= members(level, word - 1);
      word -= 1 << FAN_BITS * level;
    }
    while (passed + Long.bitCount(words[word]) <= place) {
      int level = levelAt(word);
      while (level > 0 && passed + members(level, word) > place) {
        level--;
      }
      passed += members(level, word);
      word += 1 << FAN_BITS * level;
    }
    cursors[cursor] = word;
    before[cursor] = passed;
    return (long) word * Long.SIZE + nthBit(words[word], (int) (place - passed));
  }

  /** The highest level at which a run starts at this word. */
  private int levelAt(int word) {
    return Math.min(levels, Integer.numberOfTrailingZeros(word) / FAN_BITS);
  }

  /** The number of members in the run, at this level, that contains this word. */
  private int members(int level, int word) {
    return level == 0 ? Long.bitCount(words[word]) : counts[level][word >>> FAN_BITS * level];
  }

  /**
   * The position of a word's nth set bit. It halves the range with no branch, since the processor
   * could not predict which half.
   */
  private static int nthBit(long word, int n) {
    int bit = 0;
    int left = n;
    for (int half = 32; half > 0; half >>= 1) {
      int inLower = Long.bitCount(word >>> bit & (1L << half) - 1);
      int isInUpper = (inLower - left - 1) >> 31;
      left -= inLower & isInUpper;
      bit += half & isInUpper;
    }
    return bit;
  }
}
