package io.gpuscan.arrow.internal.monoid;

import static java.lang.Double.doubleToLongBits;
import static java.lang.Double.doubleToRawLongBits;

import java.util.Arrays;

/**
 * {@link Moments} up to the fourth, from which Spark derives skewness and kurtosis. The results are
 * the count, and the sums of the second, third and fourth powers of the deviations from the mean. A
 * single row is appended with Spark's own roundings.
 */
final class HigherMoments extends Monoid {
  private static final int ROWS = 1;
  private static final int MEAN = 2;
  private static final int SQUARES = 3;
  private static final int CUBES = 4;
  private static final int FOURTHS = 5;

  HigherMoments() {
    super(6);
  }

  @Override
  public void lift(Terms terms, long[] state) {
    double x = terms.real(0);
    state[0] = PRESENT;
    state[ROWS] = 1;
    state[MEAN] = doubleToRawLongBits(x);
    state[SQUARES] = doubleToRawLongBits(Double.isFinite(x) ? 0 : Double.NaN);
    state[CUBES] = state[SQUARES];
    state[FOURTHS] = state[SQUARES];
  }

  @Override
  void merge(long[] left, long[] right, long[] out) {
    double a = left[ROWS];
    double b = right[ROWS];
    double delta = real(right, MEAN) - real(left, MEAN);
    double step = delta / (a + b);
    double delta2 = delta * delta;
    double step2 = step * step;
    double squares = real(left, SQUARES);
    double cubes = real(left, CUBES);
    double fourths = real(left, FOURTHS);
    if (b == 1) {
      squares += delta * (delta - step);
      cubes = cubes - 3 * step * squares + delta * (delta2 - step2);
      fourths =
          fourths
              - 4 * step * cubes
              - 6 * step2 * squares
              + delta * (delta * delta2 - step * step2);
    } else {
      double spread = delta * step * (a * b);
      double laterSquares = real(right, SQUARES);
      double laterCubes = real(right, CUBES);
      fourths +=
          real(right, FOURTHS)
              + spread * step2 * (a * a - a * b + b * b)
              + 6 * step2 * (a * a * laterSquares + b * b * squares)
              + 4 * step * (a * laterCubes - b * cubes);
      cubes += laterCubes + spread * step * (a - b) + 3 * step * (a * laterSquares - b * squares);
      squares += laterSquares + spread;
    }
    out[0] = PRESENT;
    out[MEAN] = doubleToRawLongBits(real(left, MEAN) + step * b);
    out[ROWS] = left[ROWS] + right[ROWS];
    out[SQUARES] = doubleToRawLongBits(squares);
    out[CUBES] = doubleToRawLongBits(cubes);
    out[FOURTHS] = doubleToRawLongBits(fourths);
  }

  /** An empty frame has a count of zero, which Spark's final expression turns into NULL. */
  @Override
  public Outcome finish(long[] state, long[] result) {
    if (isIdentity(state)) {
      Arrays.fill(result, 0, MAX_RESULTS, 0);
      return Outcome.VALUE;
    }
    return value(state, result);
  }

  @Override
  Outcome value(long[] state, long[] result) {
    result[1] = doubleToLongBits(real(state, SQUARES));
    result[2] = doubleToLongBits(real(state, CUBES));
    result[3] = doubleToLongBits(real(state, FOURTHS));
    return real(state[ROWS], result);
  }
}
