package io.gpuscan.arrow.internal.function;

import io.gpuscan.arrow.internal.column.ColumnType;
import io.gpuscan.arrow.internal.frame.Frame;
import java.io.Serializable;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * The value of another row. An engine finds its position and gathers from there, so the value may
 * be of any type.
 *
 * @param fallback the column that gives the current row's result where there is no such row; with
 *     none, that result is NULL
 */
public record Value(int column, List<Integer> fallback, Choice choice) implements WindowFunction {
  /** The position that means there is no such row, so that the result is the fallback. */
  public static final long MISSING = -1;

  /** The position of a result that is NULL whatever the fallback. */
  public static final long UNKNOWN = -2;

  /** Which row. */
  public sealed interface Choice extends Serializable {
    /** Calls the case for this kind of choice, as {@link WindowFunction#match} does. */
    <R> R match(
        Function<Nth, R> ifNth, Function<Extreme, R> ifExtreme, Function<Lagged, R> ifLagged);
  }

  /** The nth row of the frame, from 1, counted from its start or its end. */
  public record Nth(Frame frame, long n, boolean fromEnd, boolean ignoreNulls) implements Choice {
    @Override
    public <R> R match(
        Function<Nth, R> ifNth, Function<Extreme, R> ifExtreme, Function<Lagged, R> ifLagged) {
      return ifNth.apply(this);
    }
  }

  /** The last row of the frame to have the largest or smallest value in a column. */
  public record Extreme(Frame frame, int by, boolean max) implements Choice {
    @Override
    public <R> R match(
        Function<Nth, R> ifNth, Function<Extreme, R> ifExtreme, Function<Lagged, R> ifLagged) {
      return ifExtreme.apply(this);
    }
  }

  /** The row that lies as many rows back in the key as a column says. */
  public record Lagged(int offsets) implements Choice {
    @Override
    public <R> R match(
        Function<Nth, R> ifNth, Function<Extreme, R> ifExtreme, Function<Lagged, R> ifLagged) {
      return ifLagged.apply(this);
    }
  }

  @Override
  public <R> R match(
      Function<Ranking, R> ifRanking,
      Function<Value, R> ifValue,
      Function<Aggregate, R> ifAggregate,
      Function<Holistic, R> ifHolistic) {
    return ifValue.apply(this);
  }

  @Override
  public List<ColumnType> resultTypes() {
    return List.of(ColumnType.INT64);
  }

  @Override
  public List<Integer> arguments() {
    return choice.match(
        nth -> List.of(column),
        extreme -> List.of(extreme.by, column),
        lagged -> List.of(lagged.offsets, column));
  }

  @Override
  public Stream<Frame> frames() {
    return Stream.of(choice.match(Nth::frame, Extreme::frame, lagged -> Frame.WHOLE));
  }

  @Override
  public boolean dependsOnOrder() {
    return true;
  }
}
