package io.gpuscan.arrow.internal.stitch;

import io.gpuscan.arrow.internal.column.Column;
import io.gpuscan.arrow.internal.frame.Bound;
import io.gpuscan.arrow.internal.frame.Point;
import io.gpuscan.arrow.internal.function.Carry;
import io.gpuscan.arrow.internal.function.RowStates;
import io.gpuscan.arrow.internal.function.WindowSpec;
import io.gpuscan.arrow.internal.sort.SortKey;
import io.gpuscan.arrow.internal.sort.SortedRows;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.LongStream;

/**
 * What the other tasks of a split key need to know of one piece.
 *
 * @param states for each of {@link Needs#states}, the state of all the piece's rows
 * @param groups how many groups of ties it has, if a function counts them
 * @param spreads the range of the order key, and then that of each RANGE bound. It is empty if
 *     there are no such bounds, or no rows.
 * @param isUsable false if the key must stay whole: a bound overflowed, or witnesses are too large
 */
public record Summary(
    Map<Integer, long[]> states,
    long groups,
    Witnesses witnesses,
    List<Spread> spreads,
    boolean isUsable)
    implements Serializable {

  /** The first and the last of some values, in the window's order. */
  record Spread(Point least, Point greatest) implements Serializable {}

  public static Summary of(Map<Integer, long[]> states) {
    return new Summary(states, 0, Witnesses.NONE, List.of(), true);
  }

  /** The rows are on the host, and have the window's input columns. */
  public static Summary of(WindowSpec spec, SortedRows sorted, long maxWitnessBytes) {
    Needs needs = new Needs(spec);
    Map<Integer, long[]> states = new HashMap<>();
    needs
        .states()
        .forEach(
            (f, aggregate) -> {
              List<Column> arguments = aggregate.arguments().stream().map(sorted::column).toList();
              states.put(
                  f,
                  new RowStates(aggregate.monoid(), arguments, Carry.NONE.counted())
                      .fold(0, sorted.rows()));
            });
    long groups =
        needs.countsGroups()
            ? 1
                + LongStream.range(0, sorted.rows())
                    .filter(row -> sorted.edges().bits(row) != 0)
                    .count()
            : 0;
    Optional<Witnesses> witnesses = Witnesses.choose(spec, sorted, maxWitnessBytes);
    Optional<List<Spread>> spreads =
        needs.hasRangeHalo() ? spreads(spec, sorted) : Optional.of(List.of());
    return new Summary(
        states,
        groups,
        witnesses.orElse(Witnesses.NONE),
        spreads.orElse(List.of()),
        witnesses.isPresent() && spreads.isPresent());
  }

  /** Empty if a bound overflows. */
  private static Optional<List<Spread>> spreads(WindowSpec spec, SortedRows sorted) {
    SortKey key = spec.keys().order().get(0);
    Column order = sorted.column(key.column());
    List<Spread> spreads = new ArrayList<>();
    spreads.add(
        new Spread(
            new Point(key).setValue(order, 0), new Point(key).setValue(order, sorted.rows() - 1)));
    for (Bound.Range bound : spec.rangeBounds()) {
      Point point = new Point(key);
      Point least = new Point(key).setBound(bound, sorted, order, 0);

      Point highest = least.copy();
      for (long row = 0; row < sorted.rows(); row++) {
        if (point.setBound(bound, sorted, order, row).overflowed()) {
          return Optional.empty();
        } else if (point.compareTo(highest) > 0) {
          highest.setBound(bound, sorted, order, row);
        } else if (point.compareTo(least) < 0) {
          least.setBound(bound, sorted, order, row);
        }
      }
      spreads.add(new Spread(least, highest));
    }
    return Optional.of(spreads);
  }
}
