package io.gpuscan.spark.internal.vectors;

/** The strings of a vector. No row that is asked about may be NULL. */
interface StringSource {
  int length(int row);

  /** Copies the values of a range end to end. */
  void copy(VectorRange range, long target);

  /** Writes the length of each value of a range at its position, and returns the longest. */
  default int measure(VectorRange range, int[] lengths) {
    int longest = 0;
    for (int value = 0; value < range.values(); value++) {
      int at = range.positionOfValue(value);
      lengths[at] = length(range.row(at));
      longest = Math.max(longest, lengths[at]);
    }
    return longest;
  }
}
