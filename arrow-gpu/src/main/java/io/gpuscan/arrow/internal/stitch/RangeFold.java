package io.gpuscan.arrow.internal.stitch;

import java.util.ArrayList;
import java.util.List;
import java.util.function.BinaryOperator;
import java.util.stream.IntStream;

/** Joins any range of a list, in order, in logarithmic time. */
final class RangeFold<T> {
  private final T identity;
  private final BinaryOperator<T> join;

  /** Level h holds the joins of items 0 to 2^h - 1, of the next 2^h items, and so on. */
  private final List<List<T>> levels = new ArrayList<>();

  RangeFold(List<T> items, T identity, BinaryOperator<T> join) {
    this.identity = identity;
    this.join = join;
    for (List<T> level = items; !level.isEmpty(); ) {
      levels.add(level);
      List<T> below = level;
      level =
          IntStream.range(0, below.size() / 2)
              .mapToObj(i -> join.apply(below.get(2 * i), below.get(2 * i + 1)))
              .toList();
    }
  }

  T of(int from, int to) {
    T total = identity;
    for (int at = from; at < to; ) {
      int height =
          Math.min(Integer.numberOfTrailingZeros(at), 31 - Integer.numberOfLeadingZeros(to - at));
      total = join.apply(total, levels.get(height).get(at >> height));
      at += 1 << height;
    }
    return total;
  }
}
