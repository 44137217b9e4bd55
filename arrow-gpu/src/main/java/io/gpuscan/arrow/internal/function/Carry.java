package io.gpuscan.arrow.internal.function;

import java.io.Serializable;
import java.util.Map;

/**
 * What a task that has part of one key knows of the rest. Its sorted rows are, in order: witnesses,
 * a halo, its own rows, a halo and witnesses. Only its own rows have results.
 *
 * @param counted the positions of the rows that aggregates fold: all but the witnesses
 * @param states for each aggregate whose frames reach past those rows, by its index
 */
public record Carry(Span own, Span counted, Place place, Map<Integer, State> states)
    implements Serializable {
  private static final Span ALL = new Span(0, Long.MAX_VALUE);

  /** For rows that are whole keys. */
  public static final Carry NONE =
      new Carry(ALL, ALL, new Place(0, 0, new Span(0, 0), 0), Map.of());

  /** The positions from one up to but not another. */
  public record Span(long from, long to) implements Serializable {
    public boolean contains(long position) {
      return position >= from && position < to;
    }
  }

  /**
   * Where the task's own rows lie in their key.
   *
   * @param keyRows the rows of the whole key, or zero if the task has whole keys
   * @param ties if all the task's rows belong to one group of ties that other tasks share, where
   *     that group starts and ends in the key; otherwise empty
   * @param groupsBefore the groups of ties that end before the task's rows
   */
  public record Place(long rowsBefore, long keyRows, Span ties, long groupsBefore)
      implements Serializable {}

  /**
   * The monoid state of the key's rows that this task does not have. If the frame starts at the
   * key's edge, they are the rows before the counted ones. Otherwise they are the rows after.
   *
   * @param isWholeFrame true if all the task's own rows share one frame, and this is the state of
   *     that whole frame instead
   */
  public record State(long[] words, boolean isWholeFrame) implements Serializable {}

  /** For a task that has all the rows of one key, and returns those between two positions. */
  public static Carry slice(long from, long to, long groupsBefore) {
    return new Carry(
        new Span(from, to), ALL, new Place(from, 0, NONE.place.ties, groupsBefore), Map.of());
  }

  public boolean isSplit() {
    return place.keyRows > 0;
  }
}
