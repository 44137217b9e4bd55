package io.gpuscan.arrow.internal.monoid;

import static java.lang.Double.doubleToLongBits;
import static java.lang.Double.doubleToRawLongBits;

import java.util.Arrays;

/**
 * {@link Moments} for pairs. The results are the count, the sum of the products of the deviations,
 * and the sum of the squared deviations of x and then of y.
 *
 * <p>After an infinite x, Spark's sum of products is infinite or NaN for two rows, and NaN from
 * then on. Only appending one row at a time reproduces those two rows, so a state that ends in them
 * is doubtful if it was built any other way.
 */
final class CoMoments extends Monoid {
  private static final int ROWS = 1;
  private static final int X_MEAN = 2;
  private static final int Y_MEAN = 3;
  private static final int PRODUCTS = 4;
  private static final int X_SQUARES = 5;
  private static final int Y_SQUARES = 6;

  /** The rows from the first x that is not finite to the end; zero if there is none. */
  private static final int TAINTED_ROWS = 7;

  private static final int UNSETTLED_ROWS = 2;

  /** Whether the last two results are instead the means of x and of y. */
  private final boolean givesMeans;

  CoMoments(boolean givesMeans) {
    super(8);
    this.givesMeans = givesMeans;
  }

  @Override
  public boolean mayRaiseDoubt(long[] state) {
    return !isIdentity(state) && isUnsettled(state[TAINTED_ROWS]);
  }

  @Override
  public void lift(Terms terms, long[] state) {
    double x = terms.real(0);
    double y = terms.real(1);
    boolean finite = Double.isFinite(x) && Double.isFinite(y);
    state[0] = PRESENT;
    state[ROWS] = 1;
    state[X_MEAN] = doubleToRawLongBits(x);
    state[Y_MEAN] = doubleToRawLongBits(y);
    state[PRODUCTS] = doubleToRawLongBits(finite ? 0 : Double.NaN);
    state[X_SQUARES] = doubleToRawLongBits(Double.isFinite(x) ? 0 : Double.NaN);
    state[Y_SQUARES] = doubleToRawLongBits(Double.isFinite(y) ? 0 : Double.NaN);
    state[TAINTED_ROWS] = Double.isFinite(x) ? 0 : 1;
  }

  @Override
  void merge(long[] left, long[] right, long[] out) {
    double earlier = left[ROWS];
    double later = right[ROWS];
    double rows = earlier + later;
    double x = real(right, X_MEAN);
    double y = real(right, Y_MEAN);
    double dx = x - real(left, X_MEAN);
    double dy = y - real(left, Y_MEAN);
    double xMean = real(left, X_MEAN) + dx / rows * later;
    double yMean = real(left, Y_MEAN) + dy / rows * later;
    double products = real(left, PRODUCTS);
    double xSquares = real(left, X_SQUARES);
    double ySquares = real(left, Y_SQUARES);
    if (later == 1) {
      products += dx * (y - yMean);
      xSquares += dx * (x - xMean);
      ySquares += dy * (y - yMean);
    } else {
      double weight = earlier * later / rows;
      products += real(right, PRODUCTS) + dx * dy * weight;
      xSquares += real(right, X_SQUARES) + dx * dx * weight;
      ySquares += real(right, Y_SQUARES) + dy * dy * weight;
    }
    long tainted = left[TAINTED_ROWS] > 0 ? left[TAINTED_ROWS] + right[ROWS] : right[TAINTED_ROWS];
    boolean doubtful = isUnsettled(tainted) && (later > 1 || isDoubtful(left));
    out[0] = doubtful ? PRESENT | DOUBTFUL : PRESENT;
    out[ROWS] = left[ROWS] + right[ROWS];
    out[X_MEAN] = doubleToRawLongBits(xMean);
    out[Y_MEAN] = doubleToRawLongBits(yMean);
    out[PRODUCTS] = doubleToRawLongBits(tainted > UNSETTLED_ROWS ? Double.NaN : products);
    out[X_SQUARES] = doubleToRawLongBits(xSquares);
    out[Y_SQUARES] = doubleToRawLongBits(ySquares);
    out[TAINTED_ROWS] = tainted;
  }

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
    result[1] = doubleToLongBits(real(state, PRODUCTS));
    result[2] = doubleToLongBits(real(state, givesMeans ? X_MEAN : X_SQUARES));
    result[3] = doubleToLongBits(real(state, givesMeans ? Y_MEAN : Y_SQUARES));
    return real(state[ROWS], result);
  }

  private static boolean isUnsettled(long taintedRows) {
    return taintedRows > 0 && taintedRows <= UNSETTLED_ROWS;
  }
}
