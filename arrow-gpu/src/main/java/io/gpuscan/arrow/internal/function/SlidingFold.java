package io.gpuscan.arrow.internal.function;

import io.gpuscan.arrow.internal.column.Column;
import io.gpuscan.arrow.internal.column.Workspace;
import io.gpuscan.arrow.internal.frame.Bounds;
import io.gpuscan.arrow.internal.monoid.Monoid;
import java.util.ArrayList;
import java.util.List;

/**
 * Frames whose start moves, grouped exactly as {@code sliding_fold.cuh} groups them.
 *
 * <p>Each key has a tree. Its leaves are the rows, and a node is the fold of 16 nodes of the level
 * below. Up to 16 nodes of a level are folded from the left. More are the end of one parent, folded
 * from the right, then whole parents, then the start of another. So a result comes only from the
 * rows of its frame. Each level remembers its last folds, which makes the cost of a row independent
 * of the frame's width.
 */
final class SlidingFold implements FrameFold {
  private static final int FAN_BITS = 4;
  private static final int FAN = 1 << FAN_BITS;

  private final RowStates states;
  private final Monoid monoid;
  private final long[] after;
  private final Bounds bounds;
  private final Workspace scratch;
  private final List<Level> levels = new ArrayList<>();
  private final long[] frame = new long[Monoid.MAX_WORDS];
  private long key;

  SlidingFold(RowStates states, long[] after, Bounds bounds, Workspace scratch) {
    this.states = states;
    this.monoid = states.monoid();
    this.after = after;
    this.bounds = bounds;
    this.scratch = scratch;
    levels.add(new Level(0));
  }

  @Override
  public long[] stateOf(long keyStart, long keyEnd, long lower, long upper) {
    key = keyStart;
    long[] state = levels.get(0).fold(lower, Math.max(lower, upper));
    if (!Monoid.isIdentity(after)) {
      monoid.combine(state, after, frame);
      state = frame;
    }
    return Monoid.isDoubtful(state) ? fromTheLeft(lower, upper) : state;
  }

  @Override
  public void close() {
    levels.stream().skip(1).forEach(level -> level.nodes.close());
  }

  /**
   * Folds a frame whose usual grouping gave a doubtful state. It goes from left to right, each time
   * appending the largest node that fits and leaves the state trustworthy, or else a single row.
   */
  private long[] fromTheLeft(long lower, long upper) {
    long[] joined = new long[Monoid.MAX_WORDS];
    frame[0] = 0;
    for (long at = lower; at < upper; ) {
      int height = 0;
      while (((at - key) & size(height + 1) - 1) == 0 && at + size(height + 1) <= upper) {
        height++;
      }
      monoid.combine(frame, level(height).node(at), joined);
      while (height > 0 && Monoid.isDoubtful(joined)) {
        monoid.combine(frame, level(--height).node(at), joined);
      }
      monoid.copy(joined, frame);
      at += size(height);
    }
    monoid.combine(frame, after, frame);
    return frame;
  }

  private static long size(int height) {
    return 1L << FAN_BITS * height;
  }

  private Level level(int height) {
    while (levels.size() <= height) {
      levels.add(new Level(levels.size()));
    }
    return levels.get(height);
  }

  /** The nodes of one height. A node is named by its first row. */
  private final class Level {
    private final int height;
    private final long size;

    /**
     * The states of the nodes, each stored at the index of its first row divided by the node size.
     * Nodes do not overlap, so no two share an index. Null at height 0, where the nodes are rows.
     */
    private final Column nodes;

    private final long[] node = new long[Monoid.MAX_WORDS];

    private final long[] whole = new long[Monoid.MAX_WORDS];
    private long wholeFrom = -1;
    private long wholeTo;

    private final long[] forward = new long[Monoid.MAX_WORDS];
    private long forwardFrom = -1;
    private long forwardTo;

    /** Element n is the fold of the last n nodes before {@code backwardTo}. */
    private final long[][] backward = new long[FAN][Monoid.MAX_WORDS];

    private long backwardTo = -1;
    private int backwardNodes;

    Level(int height) {
      this.height = height;
      size = size(height);
      nodes = height == 0 ? null : build(levels.get(height - 1));
    }

    private Column build(Level below) {
      int words = monoid.words();
      Column built = scratch.words((bounds.rows() / size + 1) * words);
      for (long start = 0, end; start < bounds.rows(); start = end) {
        end = bounds.keys().ends().word(start);
        for (long at = start; at + size <= end; at += size) {
          long[] total = below.forward(at, at + size);
          for (int i = 0; i < words; i++) {
            built.setWord((at >>> FAN_BITS * height) * words + i, total[i]);
          }
        }
      }
      return built;
    }

    long[] node(long at) {
      if (height == 0) {
        states.lift(at, node);
      } else {
        for (int i = 0, words = monoid.words(); i < words; i++) {
          node[i] = nodes.word((at >>> FAN_BITS * height) * words + i);
        }
      }
      return node;
    }

    long[] fold(long from, long to) {
      if (to - from <= FAN * size) {
        return forward(from, to);
      }
      if (from != wholeFrom || to != wholeTo) {
        long mask = FAN * size - 1;
        long firstParent = key + (from - key + mask & ~mask);
        long lastParent = key + (to - key & ~mask);
        long[] middle = level(height + 1).fold(firstParent, lastParent);
        monoid.combine(backward(from, firstParent), middle, whole);
        monoid.combine(whole, forward(lastParent, to), whole);
        wholeFrom = from;
        wholeTo = to;
      }
      return whole;
    }

    private long[] forward(long from, long to) {
      if (from != forwardFrom || to < forwardTo) {
        forward[0] = 0;
        forwardFrom = from;
        forwardTo = from;
      }
      for (; forwardTo < to; forwardTo += size) {
        monoid.combine(forward, node(forwardTo), forward);
      }
      return forward;
    }

    private long[] backward(long from, long to) {
      if (to != backwardTo) {
        backwardTo = to;
        backwardNodes = 0;
      }
      int count = (int) (to - from >>> FAN_BITS * height);
      while (backwardNodes < count) {
        long[] rest = backward[backwardNodes++];
        monoid.combine(node(to - backwardNodes * size), rest, backward[backwardNodes]);
      }
      return backward[count];
    }
  }
}
