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

  /** The flag that {@link #isDoubtful} reads. */
  static final long DOUBTFUL = 2;

  /** What a frame's state comes to. The order is shared with CUDA. */
  public enum Outcome {
    NULL,
    VALUE,
    /** The result is an error: it overflowed, or the function refuses its arguments. */
    OVERFLOW
  }

  /**
   * What each row adds, for a monoid whose state can be rebuilt from a plain sum by {@link
   * #liftSum}. It is NONE for any other.
   */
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
   * was built by appending one row at a time, so a fold that gets one must redo those rows in
   * smaller groups.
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
   * Builds the state of some rows from their sum and their count, for a monoid with an {@link
   * #addend}. The running totals along the way are lost, so use it only if none can have come near
   * an overflow.
   */
  public void liftSum(long sum, long rows, long[] state) {
    throw new UnsupportedOperationException(getClass().getSimpleName() + " is no sum.");
  }

  /**
   * The monoid to use for these rows. It is this one, unless its states hold positions in the rows.
   */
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
   * The exception to raise for an {@link Outcome#OVERFLOW}, given the first word of that result. It
   * is empty for the overflow of a plain sum, where Spark's own error is raised.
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

  /** Writes a double result. Processors differ in the bits of NaN, so all NaNs get one pattern. */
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
