package io.gpuscan.arrow.internal.pack;

import java.util.function.IntPredicate;

/** Binary search over positions. */
public final class Search {
  private Search() {}

  /** The first position that passes a test which all later ones pass too; the end if none does. */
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
}
