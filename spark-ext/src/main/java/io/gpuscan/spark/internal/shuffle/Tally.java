package io.gpuscan.spark.internal.shuffle;

import io.gpuscan.arrow.internal.window.SortKey;
import io.gpuscan.arrow.internal.window.Table;
import io.gpuscan.arrow.internal.window.Total;
import io.gpuscan.arrow.internal.window.WindowSpec;
import io.gpuscan.spark.internal.pack.Packer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * Adds up the pieces of one bucket as a task packs them. Each origin is kept apart, because a task
 * that reads a shuffle meets them in any order.
 */
final class Tally {
  private final WindowSpec spec;
  private final Table bounds;
  private final Cuts.Range range;
  private final Tallies tallies;
  private final boolean[] interior;
  private final Map<Integer, List<PieceTotal>> byOrigin = new HashMap<>();
  private int[] endOf = new int[0];

  Tally(WindowSpec spec, Table bounds, Cuts.Range range, Tallies tallies) {
    this.spec = spec;
    this.bounds = bounds;
    this.range = range;
    this.tallies = tallies;
    interior = new boolean[range.endPiece() - range.firstPiece()];
    for (int piece = 0; piece < interior.length; piece++) {
      int lower = range.fromBound() + piece - 1;
      interior[piece] =
          spec.partitionKeys().isEmpty()
              || (piece > 0 && sharesPartition(bounds, lower, lower + 1));
    }
  }

  /** The payloads are those that the table was packed to, with their fingerprints. */
  void add(int origin, Table table, int[] pieceOf, List<Packer.Packed> payloads) {
    List<PieceTotal> pieces = byOrigin.computeIfAbsent(origin, unused -> emptyPieces());
    for (Packer.Packed packed : payloads) {
      PieceTotal piece = pieces.get(packed.bucket() - range.firstPiece());
      piece.addFingerprint(packed.payload().fingerprint());
      if (piece.isInterior()) {
        piece.head().noteRow();
      }
    }
    List<PieceTotal.End> ends = new ArrayList<>();
    pieces.forEach(piece -> ends.addAll(List.of(piece.head(), piece.tail())));
    // Rows at neither end matter to no other piece.
    ends.add(new PieceTotal.End(spec.functions().size()));
    findEnds(table, pieceOf, ends);
    for (int f = 0; f < spec.functions().size(); f++) {
      int function = f;
      Total[] totals = ends.stream().map(end -> end.total(function)).toArray(Total[]::new);
      Total.addRows(spec.functions().get(f), table, totals, endOf);
    }
  }

  /** Call it when the task has packed its last row. */
  void report() {
    byOrigin.forEach((origin, pieces) -> tallies.report(range.firstPiece(), origin, pieces));
  }

  private List<PieceTotal> emptyPieces() {
    return IntStream.range(0, interior.length)
        .mapToObj(piece -> new PieceTotal(spec.functions().size(), interior[piece]))
        .toList();
  }

  private void findEnds(Table table, int[] pieceOf, List<PieceTotal.End> ends) {
    if (endOf.length < pieceOf.length) {
      endOf = new int[pieceOf.length];
    }
    int first = range.firstPiece();
    for (int row = 0, rows = table.rows(); row < rows; row++) {
      int piece = pieceOf[row] - first;
      endOf[row] = interior[piece] ? 2 * piece : findEnd(table, row, piece, ends);
    }
  }

  private int findEnd(Table table, int row, int piece, List<PieceTotal.End> ends) {
    for (int side = 0; side < 2; side++) {
      if (sharesPartition(table, row, range.fromBound() + piece - 1 + side)) {
        ends.get(2 * piece + side).noteRow();
        return 2 * piece + side;
      }
    }
    return ends.size() - 1;
  }

  /** The first piece has no lower bound, and the last no upper one. */
  private boolean sharesPartition(Table table, int row, int bound) {
    return bound >= range.fromBound()
        && bound < range.toBound()
        && SortKey.compare(spec.partitionKeys(), table, row, bounds, bound) == 0;
  }
}
