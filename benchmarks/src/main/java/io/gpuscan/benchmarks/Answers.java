package io.gpuscan.benchmarks;

import java.math.BigDecimal;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;

/** Compares contenders, which add in different orders and give integers of different widths. */
final class Answers {
  private static final double TOLERANCE = 1e-9;
  private static final double FLOAT_TOLERANCE = 1e-5;

  private Answers() {}

  /** A failure for each contender whose answer is not that of the first. */
  static Map<String, Exception> disagreements(Map<String, Timing> byContender) {
    Map<String, Exception> failures = new LinkedHashMap<>();
    byContender.forEach(
        (name, timing) -> {
          String first = byContender.keySet().iterator().next();
          List<Object> wanted = byContender.get(first).answer();
          List<Object> answer = timing.answer();
          if (!IntStream.range(0, wanted.size())
              .allMatch(i -> agree(wanted.get(i), answer.get(i)))) {
            String message = "the answers differ: it gave %s, and %s gave %s";
            failures.put(name, new IllegalStateException(message.formatted(answer, first, wanted)));
          }
        });
    return failures;
  }

  private static boolean agree(Object a, Object b) {
    if (a instanceof Float x && b instanceof Float y) {
      return close(x, y, FLOAT_TOLERANCE);
    }
    if (a instanceof Number x && b instanceof Number y) {
      return a instanceof Double || b instanceof Double
          ? close(x.doubleValue(), y.doubleValue(), TOLERANCE)
          : new BigDecimal(x.toString()).compareTo(new BigDecimal(y.toString())) == 0;
    }
    return Objects.equals(a, b);
  }

  /** The terms are near 1, so a sum of them that cancels keeps an error of that scale. */
  private static boolean close(double x, double y, double tolerance) {
    return Math.abs(x - y) <= tolerance * Math.max(1, Math.abs(x));
  }
}
