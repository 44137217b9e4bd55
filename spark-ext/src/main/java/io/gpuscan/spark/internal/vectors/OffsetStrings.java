package io.gpuscan.spark.internal.vectors;

/** Strings that lie in one buffer. A reader appends them end to end, so a range has few runs. */
interface OffsetStrings extends StringSource {
  /** Where a row's string starts in the buffer. */
  int offset(int row);

  /** Copies some bytes of the buffer. */
  void copyBytes(int start, int length, long target);

  @Override
  default void copy(VectorRange range, long target) {
    long at = target;
    int start = 0;
    int end = 0;
    for (int value = 0; value < range.values(); value++) {
      int row = range.rowOfValue(value);
      int offset = offset(row);
      if (offset != end) {
        copyBytes(start, end - start, at);
        at += end - start;
        start = offset;
      }
      end = offset + length(row);
    }
    copyBytes(start, end - start, at);
  }
}
