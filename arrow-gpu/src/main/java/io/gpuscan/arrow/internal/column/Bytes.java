package io.gpuscan.arrow.internal.column;

import io.gpuscan.arrow.internal.shim.MemoryUtil;

/**
 * Works on strings a word at a time, since most are too short to repay a call to memcpy. It reads
 * past their ends, which the padding of every buffer allows.
 */
public final class Bytes {
  private Bytes() {}

  /**
   * Copies a string in whole words, and at least one, so it may read and overwrite up to 8 bytes
   * past its end. It has no loop, since setting one up takes longer than copying a short string.
   */
  public static void append(long from, long to, int length) {
    copyWord(from, to, 0);
    if (length <= 8) {
      return;
    }
    copyWord(from, to, 8);
    if (length <= 16) {
      return;
    }
    if (length > 64) {
      MemoryUtil.copyMemory(from, to, length);
      return;
    }
    copyPair(from, to, length - 16);
    if (length > 32) {
      copyPair(from, to, 16);
      copyPair(from, to, length - 32);
    }
  }

  private static void copyWord(long from, long to, long at) {
    MemoryUtil.putLong(to + at, MemoryUtil.getLong(from + at));
  }

  private static void copyPair(long from, long to, long at) {
    copyWord(from, to, at);
    copyWord(from, to, at + 8);
  }

  /**
   * The length of the prefix that two strings share, up to {@code most}. Both must be at least that
   * long.
   */
  public static int sharedPrefix(long one, long other, int most) {
    for (int at = 0; at < most; at += 8) {
      long difference = MemoryUtil.getLong(one + at) ^ MemoryUtil.getLong(other + at);
      if (difference != 0) {
        return Math.min(most, at + (Long.numberOfTrailingZeros(difference) >>> 3));
      }
    }
    return most;
  }
}
