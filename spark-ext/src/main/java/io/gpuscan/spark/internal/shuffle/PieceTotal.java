package io.gpuscan.spark.internal.shuffle;

import io.gpuscan.arrow.internal.window.Total;
import java.io.Serializable;
import java.util.List;
import java.util.stream.Stream;

/** What one piece holds of the window partitions that its two bounds fall in. */
final class PieceTotal implements Serializable {
  private final End head;
  private final End tail;
  private long fingerprint;

  /** The rows of one window partition, with a total for each function. */
  static final class End implements Serializable {
    private final List<Total> totals;
    private boolean hasRows;

    End(int functions) {
      totals = Stream.generate(Total::new).limit(functions).toList();
    }

    Total total(int function) {
      return totals.get(function);
    }

    boolean hasRows() {
      return hasRows;
    }

    void noteRow() {
      hasRows = true;
    }

    void add(End other) {
      hasRows |= other.hasRows;
      for (int f = 0; f < totals.size(); f++) {
        totals.get(f).add(other.total(f));
      }
    }
  }

  /**
   * An empty piece.
   *
   * @param interior whether both bounds fall in one window partition, which makes its ends the same
   */
  PieceTotal(int functions, boolean interior) {
    head = new End(functions);
    tail = interior ? head : new End(functions);
  }

  End head() {
    return head;
  }

  End tail() {
    return tail;
  }

  boolean isInterior() {
    return head == tail;
  }

  /** Of all the piece's rows. */
  long fingerprint() {
    return fingerprint;
  }

  void addFingerprint(long more) {
    fingerprint += more;
  }

  /** Takes in more rows of the same piece, or an interior neighbour of an interior piece. */
  PieceTotal add(PieceTotal other) {
    fingerprint += other.fingerprint;
    head.add(other.head);
    if (!isInterior()) {
      tail.add(other.tail);
    }
    return this;
  }
}
