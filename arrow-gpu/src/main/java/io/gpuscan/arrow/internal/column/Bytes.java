package io.gpuscan.arrow.internal.column;

import io.gpuscan.arrow.internal.shim.MemoryUtil;

/**
 * Works on strings a word at a time, since most are too short to repay a call to memcpy. It reads
 * past their ends, which the padding of every buffer allows.
 */
public final class Bytes {
  private static final long GOLDEN_RATIO = 0x9E3779B97F4A7C15L;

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

  /** One multiplication for each word. Mix the result again. */
  public static long hash(long address, int length) {
    long hash = length;
    int whole = length & -8;
    for (int at = 0; at < whole; at += 8) {
      hash = absorb(hash, MemoryUtil.getLong(address + at));
    }
    return absorb(hash, MemoryUtil.getLong(address + whole) & (1L << 8 * (length & 7)) - 1);
  }

  private static long absorb(long hash, long word) {
    long product = (hash * 31 + word) * GOLDEN_RATIO;
    return product ^ product >>> 32;
  }
}
