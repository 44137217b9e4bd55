package io.gpuscan.spark.internal.report;

import io.gpuscan.spark.internal.report.Report.Line;
import java.util.List;

/**
 * What became of one window or one as-of join. It holds only text, so that it keeps no plan alive.
 *
 * @param detail tells it from the others of its kind
 * @param wouldGain whether more of it would be accelerated with {@code rewriteBuiltins}
 */
record Finding(Kind kind, String detail, Verdict verdict, boolean wouldGain, List<Line> lines) {
  enum Kind {
    WINDOW("window", "Window"),
    JOIN("as-of join", "As-of join");

    final String noun;
    final String title;

    Kind(String noun, String title) {
      this.noun = noun;
      this.title = title;
    }
  }

  enum Verdict {
    ACCELERATED("accelerated"),
    PARTLY("partly accelerated"),
    SPARK("left to Spark");

    final String words;

    Verdict(String words) {
      this.words = words;
    }
  }
}
