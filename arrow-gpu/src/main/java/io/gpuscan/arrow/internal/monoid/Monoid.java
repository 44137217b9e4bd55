package io.gpuscan.arrow.internal.monoid;

import static java.lang.Double.doubleToLongBits;

import java.util.Optional;

/**
 * An aggregate. A state stands for a run of consecutive rows in a few 64-bit words, laid out as in
 * the CUDA twin. Both twins round alike, so the same merges give the same bits on either engine.
 *
 * <p>Word 0 holds flags, and is zero for the identity. Operands are always in row order.
 */
public abstract class Monoid {
  public static final int MAX_WORDS = 16;
  public static final int MAX_ARGUMENTS = 4;
  public static final int MAX_RESULTS = 4;

  /** The flag of every state but the identity. */
  static final long PRESENT = 1;

  /** The flag behind {@link #isDoubtful}. */
  static final long DOUBTFUL = 2;

  /** What a frame's state comes to. The order is shared with CUDA. */
  public enum Outcome {
    NULL,
    VALUE,
    /** An overflow, or arguments that the function refuses. */
    OVERFLOW
  }

  /** What a row adds, if a state follows from the sum of its rows. See {@link #liftSum}. */
  public enum Addend {
    NONE,
    ONE,
    INTEGER,
    REAL
  }

  private final int words;

  Monoid(int words) {
    this.words = words;
  }

  public final int words() {
    return words;
  }

  /**
   * Whether regrouping may have changed more than the rounding. Such a state is right only if it
   * was built by appending one row at a time, so whoever meets one goes back to smaller steps.
   */
  public static boolean isDoubtful(long[] state) {
    return (state[0] & DOUBTFUL) != 0;
  }

  public static boolean isIdentity(long[] state) {
    return state[0] == 0;
  }

  /** Whether appending this state to some other could give a doubtful one. */
  public boolean mayRaiseDoubt(long[] state) {
    return isDoubtful(state);
  }

  /** Whether every grouping of the merges gives the same state. */
  public boolean isExact() {
    return false;
  }

  /** Whether a row counts for nothing, and is not lifted. */
  public boolean skips(Terms terms) {
    return terms.hasNull();
  }

  /** The state of one row. */
  public abstract void lift(Terms terms, long[] state);

  public Addend addend() {
    return Addend.NONE;
  }

  /**
   * For a monoid with an {@link #addend}, the state of some rows from their sum and their number.
   * It forgets the running totals between them, so none of those may be near a limit.
   */
  public void liftSum(long sum, long rows, long[] state) {
    throw new UnsupportedOperationException(getClass().getSimpleName() + " is no sum.");
  }

  /** The monoid to use over these rows. Only one whose states point into them needs its own. */
  public Monoid over(RowTerms rows) {
    return this;
  }

  /** The state of the left rows and then the right rows. The output may be either operand. */
  public final void combine(long[] left, long[] right, long[] out) {
    if (isIdentity(left)) {
      copy(right, out);
    } else if (isIdentity(right)) {
      copy(left, out);
    } else {
      merge(left, right, out);
    }
  }

  public final void copy(long[] from, long[] to) {
    for (int i = 0; i < words; i++) {
      to[i] = from[i];
    }
  }

  /** Writes a 128-bit integer, low word first, or else the bits of a double for each result. */
  public Outcome finish(long[] state, long[] result) {
    return isIdentity(state) ? Outcome.NULL : value(state, result);
  }

  /**
   * The error behind an {@link Outcome#OVERFLOW}, from the first word of that result. It is empty
   * for the overflow of a plain sum, whose error is Spark's own.
   */
  public Optional<RuntimeException> refusal(String function, long result) {
    return Optional.empty();
  }

  /** As {@link #combine}, where neither operand is the identity. */
  abstract void merge(long[] left, long[] right, long[] out);

  abstract Outcome value(long[] state, long[] result);

  /** A word of a state that holds a double. */
  static double real(long[] state, int word) {
    return Double.longBitsToDouble(state[word]);
  }

  /** Processors give NaN different bits, so every NaN leaves in one form. */
  static Outcome real(double value, long[] result) {
    result[0] = doubleToLongBits(value);
    return Outcome.VALUE;
  }

  static Outcome integer(long value, long[] result) {
    result[0] = value;
    result[1] = value >> 63;
    return Outcome.VALUE;
  }
}
