package io.gpuscan.arrow.internal.function;

import io.gpuscan.arrow.internal.column.Column;
import io.gpuscan.arrow.internal.monoid.Monoid;
import io.gpuscan.arrow.internal.monoid.MonoidSpec;
import io.gpuscan.arrow.internal.monoid.RowTerms;
import io.gpuscan.arrow.internal.sort.SortKey;
import java.util.List;

/** Lifts the rows of host columns to a monoid's states. */
public final class RowStates implements RowTerms {
  private final Monoid monoid;
  private final Column[] arguments;
  private final Column[] nullable;
  private final long from;
  private final long to;
  private long row;

  /**
   * @param counted the rows to fold. Any other row, such as a witness, lifts to the identity.
   */
  public RowStates(MonoidSpec spec, List<Column> arguments, Carry.Span counted) {
    this.arguments = arguments.toArray(Column[]::new);
    nullable = arguments.stream().filter(Column::isNullable).toArray(Column[]::new);
    from = counted.from();
    to = counted.to();
    monoid = spec.monoid().over(this);
  }

  public Monoid monoid() {
    return monoid;
  }

  /** The state of a range of rows, appended one at a time. */
  public long[] fold(long first, long end) {
    long[] state = new long[Monoid.MAX_WORDS];
    long[] next = new long[Monoid.MAX_WORDS];
    for (long position = first; position < end; position++) {
      lift(position, next);
      monoid.combine(state, next, state);
    }
    return state;
  }

  void lift(long position, long[] state) {
    row = position;
    if (position < from || position >= to || monoid.skips(this)) {
      state[0] = 0;
    } else {
      monoid.lift(this, state);
    }
  }

  @Override
  public long position() {
    return row;
  }

  @Override
  public int compare(long position, long other) {
    return SortKey.compareValues(arguments[0], position, arguments[0], other);
  }

  @Override
  public boolean isNull(int argument) {
    return !arguments[argument].isValid(row);
  }

  @Override
  public boolean hasNull() {
    for (Column column : nullable) {
      if (!column.isValid(row)) {
        return true;
      }
    }
    return false;
  }

  @Override
  public double real(int argument) {
    return arguments[argument].real(row);
  }

  @Override
  public long low(int argument) {
    return arguments[argument].bits(row);
  }

  @Override
  public long high(int argument) {
    return arguments[argument].highBits(row);
  }
}
