package io.gpuscan.arrow.internal.stitch;

import io.gpuscan.arrow.internal.frame.Frame;
import io.gpuscan.arrow.internal.function.Aggregate;
import io.gpuscan.arrow.internal.function.Carry;
import io.gpuscan.arrow.internal.function.WindowSpec;
import io.gpuscan.arrow.internal.monoid.Monoid;
import io.gpuscan.arrow.internal.runtime.Memory;
import java.io.Serializable;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;

/**
 * Gives each task of one split key all that its functions need from the others: a halo of
 * neighbouring pieces, witnesses, counts of rows, and monoid states.
 */
public final class Stitcher {
  /**
   * What one task reads: pieces {@code from} up to but not {@code to}, with witnesses on each side.
   */
  public record Share(int from, int to, Witnesses before, Witnesses after, Carry carry)
      implements Serializable {}

  private final Needs needs;
  private final List<Piece> pieces;
  private final long maxHaloBytes;
  private final long haloRowsBefore;
  private final long haloRowsAfter;
  private final SortedMap<Integer, Aggregate> aggregates;
  private final Map<Integer, RangeFold<long[]>> states = new HashMap<>();
  private final RangeFold<Witnesses> witnesses;
  private final Optional<RangeHalo> rangeHalo;

  // Running totals of the pieces' rows, bytes and groups of ties. Element i covers those before i.
  private final long[] rows;
  private final long[] bytes;
  private final long[] groups;

  /**
   * @param pieces all the pieces of the key, in order. Each summary must be usable.
   */
  public Stitcher(WindowSpec spec, List<Piece> pieces, long maxHaloBytes, Memory memory) {
    this.pieces = pieces;
    this.maxHaloBytes = maxHaloBytes;
    needs = new Needs(spec);
    haloRowsBefore = needs.rowsBefore();
    haloRowsAfter = needs.rowsAfter();
    aggregates = needs.states();
    aggregates.forEach((f, aggregate) -> states.put(f, foldOf(f, aggregate.monoid().monoid())));
    witnesses =
        new RangeFold<>(
            pieces.stream().map(piece -> piece.summary().witnesses()).toList(),
            Witnesses.NONE,
            (earlier, later) -> earlier.followedBy(later).reduced(spec, memory));
    rangeHalo = needs.hasRangeHalo() ? Optional.of(new RangeHalo(spec, pieces)) : Optional.empty();

    rows = new long[pieces.size() + 1];
    bytes = new long[rows.length];
    groups = new long[rows.length];
    for (int i = 0, groupStart = 0; i < pieces.size(); i++) {
      Piece piece = pieces.get(i);
      groupStart = piece.continuesTies() ? groupStart : i;
      rows[i + 1] = rows[i] + piece.rows();
      bytes[i + 1] = bytes[i] + piece.bytes();
      groups[i + 1] = Math.max(groups[i], groups[groupStart] + piece.summary().groups());
    }
  }

  /**
   * The share of the task that owns a range of pieces. They have some rows, and lie all inside or
   * all outside a group of ties that has several pieces.
   *
   * @return empty if the key must stay whole: the halo is too large, or a state is doubtful
   */
  public Optional<Share> share(int from, int to) {
    int tiesFrom = from;
    while (pieces.get(tiesFrom).continuesTies()) {
      tiesFrom--;
    }
    int tiesTo = to;
    while (tiesTo < pieces.size() && pieces.get(tiesTo).continuesTies()) {
      tiesTo++;
    }
    int start = haloStart(from, to);
    int end = haloEnd(to);
    if (bytes[from] - bytes[start] + bytes[end] - bytes[to] > maxHaloBytes) {
      return Optional.empty();
    }
    boolean tied = tiesFrom < from || tiesTo > to;

    Map<Integer, Carry.State> carried = new HashMap<>();
    for (Map.Entry<Integer, Aggregate> entry : aggregates.entrySet()) {
      Frame frame = entry.getValue().frame();
      RangeFold<long[]> fold = states.get(entry.getKey());
      boolean whole = frame.equals(Frame.WHOLE) || (tied && frame.hasOnlyEdges());
      long[] state;
      if (whole) {
        state =
            fold.of(
                frame.startsAtKeyEdge() ? 0 : tiesFrom,
                frame.endsAtKeyEdge() ? pieces.size() : tiesTo);
      } else if (frame.startsAtKeyEdge()) {
        state = fold.of(0, start);
      } else {
        state = fold.of(end, frame.endsAtKeyEdge() ? pieces.size() : end);
      }
      boolean appended = !whole && !frame.startsAtKeyEdge();
      if (Monoid.isDoubtful(state)
          || (appended && entry.getValue().monoid().monoid().mayRaiseDoubt(state))) {
        return Optional.empty();
      }
      carried.put(entry.getKey(), new Carry.State(state, whole));
    }

    // A frame may start or end at the edge of the ties, so the rows inside and outside the group
    // each get witnesses of their own.
    int outerStart = Math.min(tiesFrom, start);
    int outerEnd = Math.max(tiesTo, end);
    Witnesses before = witnesses.of(0, outerStart).followedBy(witnesses.of(outerStart, start));
    Witnesses after = witnesses.of(end, outerEnd).followedBy(witnesses.of(outerEnd, pieces.size()));
    long shift = before.rows().size() - rows[start];
    Carry.Span ties = tied ? new Carry.Span(rows[tiesFrom], rows[tiesTo]) : new Carry.Span(0, 0);
    Carry carry =
        new Carry(
            new Carry.Span(rows[from] + shift, rows[to] + shift),
            new Carry.Span(rows[start] + shift, rows[end] + shift),
            new Carry.Place(rows[from], rows[pieces.size()], ties, groups[tiesFrom]),
            carried);
    return Optional.of(new Share(start, end, before, after, carry));
  }

  private int haloStart(int from, int to) {
    int start = rangeHalo.map(halo -> halo.start(from, to)).orElse(from);
    while (start > 0 && rows[from] - rows[start] < haloRowsBefore) {
      start--;
    }
    return start;
  }

  private int haloEnd(int to) {
    int end = rangeHalo.map(halo -> halo.end(to)).orElse(to);
    while (end < pieces.size() && rows[end] - rows[to] < haloRowsAfter) {
      end++;
    }
    return end;
  }

  private RangeFold<long[]> foldOf(int function, Monoid monoid) {
    long[] identity = new long[Monoid.MAX_WORDS];
    return new RangeFold<>(
        pieces.stream()
            .map(piece -> piece.summary().states().getOrDefault(function, identity))
            .toList(),
        identity,
        (earlier, later) -> {
          long[] joined = new long[Monoid.MAX_WORDS];
          monoid.combine(earlier, later, joined);
          return joined;
        });
  }
}
