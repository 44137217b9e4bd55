package io.gpuscan.arrow.internal.function;

import io.gpuscan.arrow.internal.monoid.Monoid;

/**
 * Folds frames that start at the edge of their key, grouping the rows exactly as {@code
 * running_fold.cuh} does, so that both engines round alike.
 *
 * <p>A key is cut into blocks of 1,024 rows, and rows are appended one at a time within a block. A
 * block's starting state is the previous block's starting state combined with that block's total.
 * If that combination is doubtful, the block continues from the row-by-row state instead.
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

  /**
   * The row at which the next block starts. It is -1 if the key has no further block, or if the
   * monoid is exact, so that grouping makes no difference.
   */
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
