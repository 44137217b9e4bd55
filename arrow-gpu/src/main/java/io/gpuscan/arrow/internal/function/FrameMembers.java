package io.gpuscan.arrow.internal.function;

import io.gpuscan.arrow.internal.column.Column;
import java.util.Arrays;
import java.util.List;

/**
 * Lists the rows whose values make up each result of {@link Holistic.Members}, in row order. A set
 * has the first row of each value. It changes the last frame's list into the next, so the work is
 * that of the results, however many NULLs and repeats the frames hold.
 */
public final class FrameMembers {
  private Column lowers;
  private Column uppers;
  private Column values;

  /** Null for a list. */
  private Links links;

  // The members are positions[first] up to but not positions[end].
  private long[] positions = new long[16];
  private int first;
  private int end;

  // The bounds of the frame whose members are listed now.
  private long from;
  private long to;

  /** Points it at the function's result columns, on the host. Call it again if they are moved. */
  public void read(List<Output> results) {
    lowers = results.get(0).source();
    uppers = results.get(1).source();
    links = results.size() > 3 ? new Links(results.get(2).source(), results.get(3).source()) : null;
    values = results.get(results.size() - 1).source();
  }

  public Column values() {
    return values;
  }

  public int size() {
    return end - first;
  }

  /** The position in {@link #values} of a member. */
  public long position(int member) {
    return positions[first + member];
  }

  /** Moves to the frame of a later row. */
  public void moveTo(long row) {
    long lower = lowers.word(row);
    if (lower >= to) {
      first = 0;
      end = 0;
      to = lower;
    } else if (lower > from) {
      dropBefore(lower);
    }
    from = lower;
    for (long upper = uppers.word(row); to < upper; to++) {
      if (links == null ? values.isValid(to) : links.previous().word(to) < lower) {
        append(to);
      }
    }
  }

  /**
   * Drops the members before a new lower bound. In a set, the next row with the same value takes a
   * dropped member's place, if that row is in the frame.
   */
  private void dropBefore(long lower) {
    boolean sorted = true;
    while (first < end && positions[first] < lower) {
      long heir = positions[first++];
      while (links != null && heir < lower) {
        heir = links.next().word(heir);
      }
      if (heir >= lower && heir < to) {
        sorted &= first == end || positions[end - 1] < heir;
        append(heir);
      }
    }
    if (!sorted) {
      Arrays.sort(positions, first, end);
    }
  }

  private void append(long position) {
    if (end == positions.length) {
      int size = size();
      long[] roomier = size > end / 2 ? new long[Math.multiplyExact(2, end)] : positions;
      System.arraycopy(positions, first, roomier, 0, size);
      positions = roomier;
      first = 0;
      end = size;
    }
    positions[end++] = position;
  }
}
