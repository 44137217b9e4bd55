package io.gpuscan.arrow.internal.column;

import io.gpuscan.arrow.internal.shim.MemoryUtil;

/**
 * Works on strings a word at a time, since most are too short to repay a call to memcpy. It reads
 * past their ends, which the padding of every buffer allows.
 */
public final class Bytes {
  private Bytes() {}

  /** Copies whole words, so it may read and overwrite up to 7 bytes past the ends. */
  public static void append(long from, long to, int length) {
    if (length > 64) {
      MemoryUtil.copyMemory(from, to, length);
      return;
    }
    for (int i = 0; i < length; i += 8) {
      MemoryUtil.putLong(to + i, MemoryUtil.getLong(from + i));
    }
  }

  /** How many bytes two strings start with in common, up to a limit that neither is below. */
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
