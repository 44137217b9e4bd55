package io.gpuscan.spark.internal.columns;

/** The strings of a vector. No row that is asked about may be NULL. */
interface StringSource {
  int length(int row);

  /** Copies the strings of a range of rows end to end, and returns where they end. */
  long copy(int from, int to, long target);
}
