package io.gpuscan.arrow.internal.monoid;

import static java.lang.Double.longBitsToDouble;

import java.util.function.Function;

/** The catalogue of monoids. The order is that of {@code native/src/ops/catalogue.cuh}. */
public enum MonoidType {
  WRAPPING_SUM(Order.FREE, p -> new WrappingSum()),
  CHECKED_SUM(Order.FREE, p -> new CheckedSum(p.parameter(0))),
  DECIMAL_SUM(Order.FREE, p -> new DecimalSum(p.parameter(0), p.parameter(1))),
  DOUBLE_SUM(Order.FREE, p -> new DoubleSum()),
  PRODUCT(Order.FREE, p -> new Product()),
  INTEGER_EXTREME(Order.FREE, p -> new IntegerExtreme(p.parameter(0) != 0)),
  REAL_EXTREME(Order.FREE, p -> new RealExtreme(p.parameter(0) != 0)),
  LOG_SUM_EXP(Order.FREE, p -> new LogSumExp()),
  RECURRENCE(Order.MATTERS, p -> new Recurrence()),
  EWMA(Order.MATTERS, p -> new Ewma(longBitsToDouble(p.parameter(0)), p.parameter(1) != 0)),
  COUNT(Order.FREE, p -> new Count()),
  BITWISE(Order.FREE, p -> new Bitwise(Bitwise.Gate.values()[(int) p.parameter(0)])),
  MOMENTS(Order.FREE, p -> new Moments()),
  CO_MOMENTS(Order.FREE, p -> new CoMoments(p.parameter(0) != 0)),
  SELECTION(Order.MATTERS, p -> new Selection(p.parameter(0) != 0, null)),
  DECAYED_MOMENTS(Order.MATTERS, DecayedMoments::new),
  REAL_CLAMPED_SUM(Order.MATTERS, RealClampedSum::new),
  EXACT_CLAMPED_SUM(Order.MATTERS, ExactClampedSum::new),
  HIGHER_MOMENTS(Order.FREE, p -> new HigherMoments()),
  INTEGER_PRODUCT(Order.FREE, p -> new IntegerProduct(p.parameter(0) != 0)),
  RESETTING_SUM(Order.ROW_BY_ROW, ResettingSum::new);

  private enum Order {
    FREE,
    MATTERS,
    ROW_BY_ROW
  }

  private final Order order;
  private final Function<MonoidSpec, Monoid> factory;

  MonoidType(Order order, Function<MonoidSpec, Monoid> factory) {
    this.order = order;
    this.factory = factory;
  }

  /** Whether reordering the rows can change more than rounding, overflow or the sign of a zero. */
  public boolean dependsOnOrder() {
    return order != Order.FREE;
  }

  /** False if a state can be trusted only when its rows were appended one at a time. */
  public boolean isAssociative() {
    return order != Order.ROW_BY_ROW;
  }

  Monoid monoid(MonoidSpec spec) {
    return factory.apply(spec);
  }
}
