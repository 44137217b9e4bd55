package io.gpuscan.spark.internal.shuffle;

import java.io.Serializable;
import java.util.Comparator;
import java.util.List;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import org.apache.spark.SparkContext;
import org.apache.spark.util.CollectionAccumulator;

/** Brings the {@link Tally} of each task that writes one shuffle to the driver. */
final class Tallies implements Serializable {
  private record Report(int firstPiece, int origin, List<PieceTotal> pieces)
      implements Serializable {}

  private final CollectionAccumulator<Report> reports;

  Tallies(SparkContext context) {
    reports = context.collectionAccumulator();
  }

  void report(int firstPiece, int origin, List<PieceTotal> pieces) {
    reports.add(new Report(firstPiece, origin, pieces));
  }

  /** Each piece's total over the origins, in their order. Call it once, after the map stage. */
  List<PieceTotal> take() {
    // A retried or speculated task reports twice.
    SortedSet<Report> distinct =
        new TreeSet<>(Comparator.comparingInt(Report::firstPiece).thenComparingInt(Report::origin));
    distinct.addAll(reports.value());
    reports.reset();
    SortedMap<Integer, PieceTotal> byPiece = new TreeMap<>();
    for (Report report : distinct) {
      for (int i = 0; i < report.pieces.size(); i++) {
        byPiece.merge(report.firstPiece + i, report.pieces.get(i), PieceTotal::add);
      }
    }
    return List.copyOf(byPiece.values());
  }
}
