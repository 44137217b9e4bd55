package io.gpuscan.spark.internal.vectors;

/**
 * Strings that lie in one buffer. Most follow each other there, so they can be copied in long runs.
 */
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
