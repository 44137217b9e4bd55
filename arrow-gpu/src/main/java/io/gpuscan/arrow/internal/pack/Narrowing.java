package io.gpuscan.arrow.internal.pack;

import io.gpuscan.arrow.internal.column.ColumnType;

/** How a payload stores numbers: each as its excess over a base, in a width of 0 to 8 bytes. */
record Narrowing(long base, int width) {
  /** Leaves the values of a type, or the words of a 128-bit one, as they are. */
  static Narrowing none(ColumnType type) {
    return new Narrowing(0, Math.min(8, type.width()));
  }

  /** The narrowest form for values from lowest to highest. An empty range takes no bytes. */
  static Narrowing between(long lowest, long highest) {
    int bytes = lowest >= highest ? 0 : (71 - Long.numberOfLeadingZeros(highest - lowest)) / 8;
    return new Narrowing(bytes == 8 ? 0 : lowest, bytes);
  }
}
