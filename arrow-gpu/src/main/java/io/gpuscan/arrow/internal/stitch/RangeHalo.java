package io.gpuscan.arrow.internal.stitch;

import io.gpuscan.arrow.internal.frame.Point;
import io.gpuscan.arrow.internal.function.WindowSpec;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Predicate;

/** Finds the halo for RANGE frames: the pieces into which a task's bounds can reach. */
final class RangeHalo {
  private final List<Piece> pieces;

  /**
   * The range of the order key over any run of pieces, and then that of each bound. A range is null
   * where there are no rows.
   */
  private final List<RangeFold<Summary.Spread>> spreads = new ArrayList<>();

  RangeHalo(WindowSpec spec, List<Piece> pieces) {
    this.pieces = pieces;
    for (int i = 0; i <= spec.rangeBounds().size(); i++) {
      int index = i;
      spreads.add(
          new RangeFold<>(
              pieces.stream()
                  .map(piece -> piece.rows() == 0 ? null : piece.summary().spreads().get(index))
                  .toList(),
              null,
              RangeHalo::union));
    }
  }

  /** The first piece that a task must read, given its own pieces, which must have some rows. */
  int start(int from, int to) {
    Point least = all(from, to).least();
    int start = from;
    while (start > 0
        && (reaches(start - 1, keys -> keys.greatest().compareTo(least) >= 0)
            || fallsBack(start))) {
      start--;
    }
    return start;
  }

  /**
   * One past the last piece that a task must read. A bound never moves back, so the bounds of all
   * earlier rows count too.
   */
  int end(int to) {
    Point greatest = all(0, to).greatest();
    int end = to;
    while (end < pieces.size() && reaches(end, keys -> keys.least().compareTo(greatest) <= 0)) {
      end++;
    }
    return end;
  }

  private boolean reaches(int piece, Predicate<Summary.Spread> test) {
    return pieces.get(piece).rows() == 0 || test.test(pieces.get(piece).summary().spreads().get(0));
  }

  /**
   * Whether some bound has a lower value after this cut than before it, as adding months can cause
   * at a month's end. Spark then leaves the bound where the earlier row put it, so a task must read
   * that row too.
   */
  private boolean fallsBack(int cut) {
    return spreads.stream()
        .anyMatch(
            values -> {
              Summary.Spread before = values.of(0, cut);
              Summary.Spread after = values.of(cut, pieces.size());
              return before != null
                  && after != null
                  && before.greatest().compareTo(after.least()) > 0;
            });
  }

  private Summary.Spread all(int from, int to) {
    return spreads.stream()
        .map(values -> values.of(from, to))
        .reduce(RangeHalo::union)
        .orElseThrow();
  }

  private static Summary.Spread union(Summary.Spread a, Summary.Spread b) {
    if (a == null || b == null) {
      return a == null ? b : a;
    }
    return new Summary.Spread(
        Collections.min(List.of(a.least(), b.least())),
        Collections.max(List.of(a.greatest(), b.greatest())));
  }
}
