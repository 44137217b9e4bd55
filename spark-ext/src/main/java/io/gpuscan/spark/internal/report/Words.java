package io.gpuscan.spark.internal.report;

import java.util.List;
import java.util.Locale;

/** Writes numbers and lists as a person would. */
final class Words {
  static final long MILLISECOND = 1_000_000;

  private Words() {}

  static String count(long number, String noun) {
    return String.format(Locale.ROOT, "%,d %s%s", number, noun, number == 1 ? "" : "s");
  }

  static String time(long nanos) {
    return nanos < 1_000_000_000
        ? nanos / MILLISECOND + " ms"
        : String.format(Locale.ROOT, "%,.1f s", nanos / 1e9);
  }

  static String series(List<String> items) {
    int last = items.size() - 1;
    return last == 0
        ? items.get(0)
        : String.join(", ", items.subList(0, last)) + " and " + items.get(last);
  }

  /** A reason, which EXPLAIN shows after a colon, as sentences of their own. */
  static String sentence(String reason) {
    // One that starts with the user's own expression keeps its case.
    return reason.matches("(?s)[a-z]+ .*")
        ? Character.toUpperCase(reason.charAt(0)) + reason.substring(1) + "."
        : reason + ".";
  }
}
