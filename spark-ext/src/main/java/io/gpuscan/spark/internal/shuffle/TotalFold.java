package io.gpuscan.spark.internal.shuffle;

import io.gpuscan.arrow.internal.window.Carry;
import io.gpuscan.arrow.internal.window.Partial;
import io.gpuscan.arrow.internal.window.ScanFunction;
import io.gpuscan.arrow.internal.window.Total;
import io.gpuscan.arrow.internal.window.WindowSpec;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/** Folds the totals of consecutive pieces into the carry of each. */
final class TotalFold {
  private TotalFold() {}

  /** Empty if the order of the terms could decide an overflow, an infinity or a NaN. */
  static Optional<List<Carry>> carries(WindowSpec spec, List<PieceTotal> pieces) {
    Partial[][] before = new Partial[pieces.size()][spec.functions().size()];
    for (int f = 0; f < spec.functions().size(); f++) {
      ScanFunction function = spec.functions().get(f);
      if (!sumOfEnds(pieces, f).isSafeInAnyOrder(function)) {
        return Optional.empty();
      }
      boolean reverse = function.frame().reverse();
      Total running = new Total();
      for (int step = 0; step < pieces.size(); step++) {
        int at = reverse ? pieces.size() - 1 - step : step;
        PieceTotal piece = pieces.get(at);
        PieceTotal.End entry = reverse ? piece.tail() : piece.head();
        PieceTotal.End exit = reverse ? piece.head() : piece.tail();
        // A task applies its carry to the first partition that it has, whichever that is.
        before[at][f] = (entry.hasRows() ? running : new Total()).toPartial(function);
        running = piece.isInterior() ? running : new Total();
        running.add(exit.total(f));
      }
    }
    List<Partial> noPeers = Carry.none(spec).after();
    return Optional.of(
        IntStream.range(0, pieces.size())
            .mapToObj(at -> new Carry(List.of(before[at]), noPeers))
            .toList());
  }

  private static Total sumOfEnds(List<PieceTotal> pieces, int function) {
    Total sum = new Total();
    for (PieceTotal piece : pieces) {
      sum.add(piece.head().total(function));
      if (!piece.isInterior()) {
        sum.add(piece.tail().total(function));
      }
    }
    return sum;
  }
}
