package io.gpuscan.arrow.internal.stitch;

import io.gpuscan.arrow.internal.frame.Frame;
import io.gpuscan.arrow.internal.function.Aggregate;
import io.gpuscan.arrow.internal.function.Holistic;
import io.gpuscan.arrow.internal.function.Ranking;
import io.gpuscan.arrow.internal.function.Value;
import io.gpuscan.arrow.internal.function.WindowSpec;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;

/** What the functions of a window need from beyond the rows of one task. */
public final class Needs {
  /** A function that reaches further into a key than this keeps the key whole. */
  private static final long MAX_WITNESSES = 4096;

  /** What one function needs, apart from the halo that its frames ask for. */
  private record Need(
      boolean wholeKey, boolean groups, Optional<Aggregate> state, Optional<Value> witnesses) {
    /** Every task is told how many rows its key has, and how many come before its own. */
    static final Need ROW_COUNTS = new Need(false, false, Optional.empty(), Optional.empty());

    static final Need WHOLE_KEY = new Need(true, false, Optional.empty(), Optional.empty());

    static final Need GROUP_COUNTS = new Need(false, true, Optional.empty(), Optional.empty());
  }

  private final WindowSpec spec;
  private final List<Need> needs;

  public Needs(WindowSpec spec) {
    this.spec = spec;
    needs =
        spec.functions().stream()
            .map(function -> function.match(Needs::of, Needs::of, Needs::of, Needs::of))
            .toList();
  }

  public boolean allowSplit() {
    return needs.stream().noneMatch(Need::wholeKey);
  }

  /** How many rows of halo a task needs before its own, for the ROWS bounds. */
  public long rowsBefore() {
    return spec.frames().mapToLong(Frame::rowsBefore).max().orElse(0);
  }

  public long rowsAfter() {
    return spec.frames().mapToLong(Frame::rowsAfter).max().orElse(0);
  }

  /** Whether the halo depends on the values of the order key. */
  public boolean hasRangeHalo() {
    return !spec.rangeBounds().isEmpty();
  }

  /**
   * The aggregates that need a carried state, because no halo covers their frames, by their index.
   */
  public SortedMap<Integer, Aggregate> states() {
    SortedMap<Integer, Aggregate> states = new TreeMap<>();
    for (int f = 0; f < needs.size(); f++) {
      int index = f;
      needs.get(f).state.ifPresent(aggregate -> states.put(index, aggregate));
    }
    return states;
  }

  /** The value functions that need witnesses, because no halo covers their frames. */
  Stream<Value> witnessed() {
    return needs.stream().flatMap(need -> need.witnesses.stream());
  }

  boolean countsGroups() {
    return needs.stream().anyMatch(Need::groups);
  }

  /**
   * Whether a {@link Summary} can be made without sorting: from {@link Total}s, or from nothing.
   */
  public boolean addUp() {
    return witnessed().findAny().isEmpty()
        && !countsGroups()
        && !hasRangeHalo()
        && states().values().stream().allMatch(aggregate -> Total.suits(aggregate, spec));
  }

  private static Need of(Ranking ranking) {
    return switch (ranking.kind()) {
      case ROW_NUMBER, RANK, PERCENT_RANK, CUME_DIST, NTILE -> Need.ROW_COUNTS;
      case DENSE_RANK -> Need.GROUP_COUNTS;
    };
  }

  private static Need of(Value value) {
    if (value.frames().noneMatch(Needs::passesHalo)) {
      return Need.ROW_COUNTS;
    }
    boolean wholeKey =
        value.choice().match(nth -> nth.n() > MAX_WITNESSES, extreme -> false, lagged -> true);
    return new Need(wholeKey, false, Optional.empty(), Optional.of(value));
  }

  private static Need of(Aggregate aggregate) {
    if (!passesHalo(aggregate.frame())) {
      return Need.ROW_COUNTS;
    }
    return aggregate.monoid().type().isAssociative()
        ? new Need(false, false, Optional.of(aggregate), Optional.empty())
        : Need.WHOLE_KEY;
  }

  private static Need of(Holistic holistic) {
    return passesHalo(holistic.frame()) ? Need.WHOLE_KEY : Need.ROW_COUNTS;
  }

  /**
   * Whether a frame can be too long for any halo. That includes a frame of just the ties, since a
   * group of ties may be of any size.
   */
  private static boolean passesHalo(Frame frame) {
    return frame.startsAtKeyEdge() || frame.endsAtKeyEdge() || frame.hasOnlyEdges();
  }
}
