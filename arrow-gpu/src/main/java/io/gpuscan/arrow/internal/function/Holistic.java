package io.gpuscan.arrow.internal.function;

import io.gpuscan.arrow.internal.column.ColumnType;
import io.gpuscan.arrow.internal.frame.Frame;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * A function of all the values in a frame, which no state of a fixed size can stand for. NULLs are
 * skipped.
 */
public sealed interface Holistic extends WindowFunction {
  Frame frame();

  /** The column of the values. */
  int column();

  /** Calls the case for this function, as {@link WindowFunction#match} does. */
  <R> R match(
      Function<Quantiles, R> ifQuantiles,
      Function<DistinctCount, R> ifDistinctCount,
      Function<Members, R> ifMembers);

  /** How a fraction becomes a place among n values. The order is that of {@code gs_rounding}. */
  enum Rounding {
    /** The place at or below fraction * (n - 1). */
    DOWN,
    /** The place at or above that. */
    UP,
    /** The first place that has at least that fraction of the values up to it. */
    CUMULATIVE
  }

  /** One of a frame's sorted values. The fraction is from 0 to 1. */
  record Quantile(double fraction, Rounding rounding, boolean descending) implements Serializable {
    /**
     * The quantile's index among this many values in ascending order. There must be at least one.
     */
    public long place(long values) {
      long place =
          switch (rounding) {
            case DOWN -> (long) ((values - 1) * fraction);
            case UP -> (long) Math.ceil((values - 1) * fraction);
            case CUMULATIVE -> Math.max(1, (long) Math.ceil(values * fraction)) - 1;
          };
      return descending ? values - 1 - place : place;
    }
  }

  /**
   * The number of values, and then the value at each quantile. Equal values sort in row order.
   *
   * @param type of the column, which has a fixed width
   */
  record Quantiles(Frame frame, int column, ColumnType type, List<Quantile> quantiles)
      implements Holistic {
    @Override
    public <R> R match(
        Function<Quantiles, R> ifQuantiles,
        Function<DistinctCount, R> ifDistinctCount,
        Function<Members, R> ifMembers) {
      return ifQuantiles.apply(this);
    }

    @Override
    public List<ColumnType> resultTypes() {
      return Stream.concat(Stream.of(ColumnType.INT64), quantiles.stream().map(each -> type))
          .toList();
    }
  }

  /** Which values are the same. -0.0 is always the same as 0.0. */
  enum Equality {
    /** Values are the same if they tie in a sort. */
    TIES,
    /** As {@link #TIES}, except that a NaN differs from every other NaN. */
    TIES_BUT_NAN
  }

  /** The number of different values. */
  record DistinctCount(Frame frame, int column, Equality equality) implements Holistic {
    @Override
    public <R> R match(
        Function<Quantiles, R> ifQuantiles,
        Function<DistinctCount, R> ifDistinctCount,
        Function<Members, R> ifMembers) {
      return ifDistinctCount.apply(this);
    }

    @Override
    public List<ColumnType> resultTypes() {
      return List.of(ColumnType.INT64);
    }
  }

  /**
   * The values of each frame as a list or a set. All the lists together may be far larger than the
   * input, so the engine does not build them. It returns the columns from which {@link
   * FrameMembers} finds them, a row at a time.
   *
   * @param equality null for a list
   */
  record Members(Frame frame, int column, ColumnType type, Equality equality) implements Holistic {
    @Override
    public <R> R match(
        Function<Quantiles, R> ifQuantiles,
        Function<DistinctCount, R> ifDistinctCount,
        Function<Members, R> ifMembers) {
      return ifMembers.apply(this);
    }

    /** The frame's two bounds, for a set the two {@link Links}, and last the values. */
    @Override
    public List<ColumnType> resultTypes() {
      List<ColumnType> types =
          new ArrayList<>(Collections.nCopies(equality == null ? 2 : 4, ColumnType.INT64));
      types.add(type);
      return types;
    }

    @Override
    public boolean dependsOnOrder() {
      return true;
    }
  }

  @Override
  default <R> R match(
      Function<Ranking, R> ifRanking,
      Function<Value, R> ifValue,
      Function<Aggregate, R> ifAggregate,
      Function<Holistic, R> ifHolistic) {
    return ifHolistic.apply(this);
  }

  @Override
  default List<Integer> arguments() {
    return List.of(column());
  }

  @Override
  default Stream<Frame> frames() {
    return Stream.of(frame());
  }

  @Override
  default boolean dependsOnOrder() {
    return false;
  }
}
