package io.gpuscan.arrow.internal.monoid;

import static java.lang.Double.longBitsToDouble;

import java.util.Optional;

/**
 * What the clamped sums share: y = least(greatest(previous y + x, low), high). Argument 0 is x. The
 * other operands are most often constants, which need no column: see {@link ClampSpec}.
 */
abstract class Clamping extends Monoid {
  static final int LOW = 0;
  static final int HIGH = 1;
  static final int INITIAL = 2;

  /**
   * A state has this flag if some row of it has low above high. It is also the result's error code.
   */
  static final long CROSSED = 4;

  private final int[] sources = new int[ClampSpec.OPERANDS];
  private final long[] constants = new long[ClampSpec.OPERANDS];

  Clamping(int words, MonoidSpec spec) {
    super(words);
    for (int operand = 0; operand < ClampSpec.OPERANDS; operand++) {
      sources[operand] = ClampSpec.field(spec, operand);
      constants[operand] = spec.parameter(1 + operand);
    }
  }

  @Override
  public final boolean skips(Terms terms) {
    return terms.isNull(0);
  }

  final boolean has(int operand, Terms terms) {
    int source = sources[operand];
    return source == ClampSpec.CONSTANT || (source != ClampSpec.ABSENT && !terms.isNull(source));
  }

  final double realOr(double absent, int operand, Terms terms) {
    if (!has(operand, terms)) {
      return absent;
    }
    int source = sources[operand];
    return source == ClampSpec.CONSTANT ? longBitsToDouble(constants[operand]) : terms.real(source);
  }

  final Int128 integerOr(Int128 absent, int operand, Terms terms) {
    if (!has(operand, terms)) {
      return absent;
    }
    int source = sources[operand];
    return source == ClampSpec.CONSTANT
        ? Int128.of(constants[operand])
        : new Int128(terms.low(source), terms.high(source));
  }

  static Outcome failure(long cause, long[] result) {
    integer(cause, result);
    return Outcome.OVERFLOW;
  }

  @Override
  public final Optional<RuntimeException> refusal(String function, long result) {
    return Optional.of(
        result == CROSSED
            ? new IllegalArgumentException(
                function
                    + ": a row has low above high. Correct the bounds, or pass least(low, high) as low.")
            : new ArithmeticException(
                function
                    + ": the total overflows its type. Bound it on both sides, or cast x to a wider type."));
  }
}
