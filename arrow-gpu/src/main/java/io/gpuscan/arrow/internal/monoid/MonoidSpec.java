package io.gpuscan.arrow.internal.monoid;

import static java.lang.Double.doubleToRawLongBits;

import java.io.Serializable;
import java.math.BigInteger;
import java.util.Arrays;
import java.util.List;

/** A monoid with its parameters, as the words that both engines read. */
public record MonoidSpec(MonoidType type, List<Long> parameters) implements Serializable {
  public static final int MAX_PARAMETERS = 4;

  public static MonoidSpec of(MonoidType type, long... parameters) {
    return new MonoidSpec(type, Arrays.stream(parameters).boxed().toList());
  }

  /** A sum of unscaled decimals, which overflows past this many digits. */
  public static MonoidSpec decimalSum(int precision) {
    BigInteger limit = BigInteger.TEN.pow(precision);
    return of(MonoidType.DECIMAL_SUM, limit.longValue(), limit.shiftRight(64).longValue());
  }

  public static MonoidSpec extreme(boolean real, boolean max) {
    return of(real ? MonoidType.REAL_EXTREME : MonoidType.INTEGER_EXTREME, max ? 1 : 0);
  }

  public static MonoidSpec ewma(double alpha, boolean adjust) {
    return of(MonoidType.EWMA, doubleToRawLongBits(alpha), adjust ? 1 : 0);
  }

  public static MonoidSpec bitwise(Bitwise.Gate gate) {
    return of(MonoidType.BITWISE, gate.ordinal());
  }

  /** The position of the largest or smallest value. */
  public static MonoidSpec selection(boolean max) {
    return of(MonoidType.SELECTION, max ? 1 : 0);
  }

  /** A parameter, or zero if it has no more than {@code index}. */
  public long parameter(int index) {
    return index < parameters.size() ? parameters.get(index) : 0;
  }

  public Monoid monoid() {
    return type.monoid(this);
  }
}
