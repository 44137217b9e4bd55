package io.gpuscan.arrow.internal.ops;

/** The number of rows. An empty frame counts zero. */
final class Count extends Monoid {
  private static final int ROWS = 1;

  private final long limit;

  Count(long limit) {
    super(2);
    this.limit = limit;
  }

  @Override
  public void lift(long position, long unused, long[] state) {
    liftSum(0, 1, state);
  }

  @Override
  public void liftSum(long sum, long rows, long[] state) {
    state[0] = PRESENT;
    state[ROWS] = rows;
  }

  @Override
  void merge(long[] left, long[] right, long[] out) {
    out[0] = PRESENT;
    out[ROWS] = left[ROWS] + right[ROWS];
  }

  @Override
  public Outcome finish(long[] state, long[] result) {
    return isIdentity(state) ? integer(0, result) : value(state, result);
  }

  @Override
  Outcome value(long[] state, long[] result) {
    integer(state[ROWS], result);
    return state[ROWS] > limit ? Outcome.OVERFLOW : Outcome.VALUE;
  }
}
