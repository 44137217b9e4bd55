package io.gpuscan.arrow.internal.ops;

import static java.lang.Double.doubleToRawLongBits;

/**
 * A scan operator. A state summarises a run of consecutive rows in a few 64-bit words, laid out as
 * in the CUDA twin, so one state can carry between tiles, batches and tasks on either engine.
 *
 * <p>Word 0 holds flags, and is zero for the identity. Operands are always in row order, whichever
 * way a scan runs.
 */
public abstract class Monoid {
  /** The most words that any state has. */
  public static final int MAX_WORDS = 7;

  /** The flag of every state but the identity. */
  static final long PRESENT = 1;

  /** The flag behind {@link #isDoubtful}. */
  static final long DOUBTFUL = 2;

  /** What a frame's state comes to. The order is shared with CUDA. */
  public enum Outcome {
    NULL,
    VALUE,
    OVERFLOW
  }

  private final int words;

  Monoid(int words) {
    this.words = words;
  }

  public final int words() {
    return words;
  }

  /**
   * Whether regrouping may have changed more than the last bits. Such a state is right only if it
   * was built by appending one row at a time.
   */
  public static boolean isDoubtful(long[] state) {
    return (state[0] & DOUBTFUL) != 0;
  }

  public static boolean isIdentity(long[] state) {
    return state[0] == 0;
  }

  /** The state of one row, from the two words that {@link Operator#input} describes. */
  public abstract void lift(long first, long second, long[] state);

  /**
   * For a sum or a count, the state of some rows from their sum and their number. It forgets the
   * running totals between them, so none of those may be near a limit.
   */
  public void liftSum(long sum, long rows, long[] state) {
    lift(sum, sum >> 63, state);
  }

  /** The state of the left rows and then the right rows. The output may be either operand. */
  public final void combine(long[] left, long[] right, long[] out) {
    if (isIdentity(left)) {
      System.arraycopy(right, 0, out, 0, words);
    } else if (isIdentity(right)) {
      System.arraycopy(left, 0, out, 0, words);
    } else {
      merge(left, right, out);
    }
  }

  /** Writes the result: a 128-bit integer, low word first, or the bits of a double. */
  public Outcome finish(long[] state, long[] result) {
    return isIdentity(state) ? Outcome.NULL : value(state, result);
  }

  /** As {@link #combine}, where neither operand is the identity. */
  abstract void merge(long[] left, long[] right, long[] out);

  abstract Outcome value(long[] state, long[] result);

  static Outcome real(double value, long[] result) {
    result[0] = doubleToRawLongBits(value);
    return Outcome.VALUE;
  }

  static Outcome integer(long value, long[] result) {
    result[0] = value;
    result[1] = value >> 63;
    return Outcome.VALUE;
  }
}
