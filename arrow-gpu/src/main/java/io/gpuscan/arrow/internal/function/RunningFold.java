package io.gpuscan.arrow.internal.function;

import io.gpuscan.arrow.internal.monoid.Monoid;

/**
 * Frames that start at the edge of their key, grouped exactly as {@code running_fold.cuh} groups
 * them. A key is cut into blocks of 1,024 rows. A block starts from the start of the one before
 * joined with that one's total, and goes on row by row. If that join is doubtful, it starts from
 * where the rows of the one before led.
 */
final class RunningFold implements FrameFold {
  static final int BLOCK_ROWS = 1024;

  private final RowStates states;
  private final Monoid monoid;
  private final long[] before;
  private final long[] running = new long[Monoid.MAX_WORDS];
  private final long[] blockStart = new long[Monoid.MAX_WORDS];
  private final long[] blockTotal = new long[Monoid.MAX_WORDS];
  private final long[] lifted = new long[Monoid.MAX_WORDS];
  private long key = -1;
  private long next;

  /** Where the next block starts, if the key has one and its grouping can matter. */
  private long nextBlock;

  RunningFold(RowStates states, long[] before) {
    this.states = states;
    this.monoid = states.monoid();
    this.before = before;
  }

  @Override
  public long[] stateOf(long keyStart, long keyEnd, long lower, long upper) {
    if (key != keyStart) {
      key = keyStart;
      next = keyStart;
      monoid.copy(before, running);
      startBlock(keyEnd);
    }
    for (; next < upper; next++) {
      if (next == nextBlock) {
        monoid.combine(blockStart, blockTotal, blockStart);
        if (!Monoid.isDoubtful(blockStart)) {
          monoid.copy(blockStart, running);
        }
        startBlock(keyEnd);
      }
      states.lift(next, lifted);
      monoid.combine(running, lifted, running);
      if (nextBlock > 0) {
        monoid.combine(blockTotal, lifted, blockTotal);
      }
    }
    return running;
  }

  private void startBlock(long keyEnd) {
    nextBlock = next + BLOCK_ROWS < keyEnd && !monoid.isExact() ? next + BLOCK_ROWS : -1;
    monoid.copy(running, blockStart);
    blockTotal[0] = 0;
  }
}
