package io.gpuscan.arrow.internal.sort;

import java.util.function.IntPredicate;

/** Binary search over positions. */
public final class Search {
  private Search() {}

  /**
   * The first position that passes the test, or {@code to} if none does. Once a position passes,
   * all later ones must too.
   */
  public static int first(int from, int to, IntPredicate test) {
    int low = from;
    int high = to;
    while (low < high) {
      int middle = (low + high) >>> 1;
      if (test.test(middle)) {
        high = middle;
      } else {
        low = middle + 1;
      }
    }
    return low;
  }

  /** As {@link #first}, in fewer tests the nearer the answer is to the start. */
  public static int firstNear(int from, int to, IntPredicate test) {
    int low = from;
    int stride = 1;
    while (stride <= to - low && !test.test(low + stride - 1)) {
      low += stride;
      stride *= 2;
    }
    return first(low, Math.min(to, low + stride - 1), test);
  }
}
