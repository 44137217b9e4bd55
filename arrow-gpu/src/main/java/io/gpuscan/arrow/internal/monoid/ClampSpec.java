package io.gpuscan.arrow.internal.monoid;

/**
 * Builds the four parameters of a clamped sum. Parameter 0 has one byte for each of these: where
 * low, high and initial come from, the result's bits, its digits, and whether an overflow gives
 * NULL. Parameters 1 to 3 hold low, high and initial, where they are constants.
 */
public final class ClampSpec {
  static final int OPERANDS = 3;

  // An operand's source is one of these, or else the index of its argument.
  static final int ABSENT = 0;
  static final int CONSTANT = 4;

  static final int BITS = 3;
  static final int DIGITS = 4;
  static final int NULL_ON_OVERFLOW = 5;

  private final long[] parameters = new long[MonoidSpec.MAX_PARAMETERS];
  private int operands;
  private int arguments;

  /** Declares the next operand to be NULL in every row. They go in the order low, high, initial. */
  public ClampSpec absent() {
    return set(operands++, ABSENT);
  }

  /** The next operand is the same integer, or the same bits of a double, in every row. */
  public ClampSpec constant(long word) {
    parameters[1 + operands] = word;
    return set(operands++, CONSTANT);
  }

  /** The next operand is the next argument after x. */
  public ClampSpec argument() {
    return set(operands++, ++arguments);
  }

  public MonoidSpec ofDoubles() {
    return MonoidSpec.of(MonoidType.REAL_CLAMPED_SUM, parameters);
  }

  public MonoidSpec ofIntegers(int bits, boolean nullOnOverflow) {
    return set(BITS, bits).exact(nullOnOverflow);
  }

  /** The operands are unscaled, and all have one scale. */
  public MonoidSpec ofDecimals(int precision, boolean nullOnOverflow) {
    return set(DIGITS, precision).exact(nullOnOverflow);
  }

  static int field(MonoidSpec spec, int index) {
    return (int) (spec.parameter(0) >> 8 * index & 0xff);
  }

  private MonoidSpec exact(boolean nullOnOverflow) {
    set(NULL_ON_OVERFLOW, nullOnOverflow ? 1 : 0);
    return MonoidSpec.of(MonoidType.EXACT_CLAMPED_SUM, parameters);
  }

  private ClampSpec set(int index, long field) {
    parameters[0] |= field << 8 * index;
    return this;
  }
}
