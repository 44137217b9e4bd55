package io.gpuscan.arrow.internal.function;

import io.gpuscan.arrow.internal.column.ColumnType;
import io.gpuscan.arrow.internal.frame.Frame;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * A function of a row's place in its key.
 *
 * @param parameter for NTILE, the number of tiles; for the counting kinds, the largest result that
 *     does not overflow
 */
public record Ranking(Kind kind, long parameter) implements WindowFunction {
  /** The order is that of {@code gs_rank_kind}. */
  public enum Kind {
    ROW_NUMBER,
    RANK,
    DENSE_RANK,
    PERCENT_RANK,
    CUME_DIST,
    NTILE
  }

  @Override
  public <R> R match(
      Function<Ranking, R> ifRanking,
      Function<Value, R> ifValue,
      Function<Aggregate, R> ifAggregate,
      Function<Holistic, R> ifHolistic) {
    return ifRanking.apply(this);
  }

  @Override
  public List<ColumnType> resultTypes() {
    return switch (kind) {
      case ROW_NUMBER, RANK, DENSE_RANK, NTILE -> List.of(ColumnType.INT32);
      case PERCENT_RANK, CUME_DIST -> List.of(ColumnType.FLOAT64);
    };
  }

  @Override
  public List<Integer> arguments() {
    return List.of();
  }

  @Override
  public Stream<Frame> frames() {
    return Stream.empty();
  }

  @Override
  public boolean followsPeers() {
    return switch (kind) {
      case ROW_NUMBER, NTILE -> false;
      case RANK, DENSE_RANK, PERCENT_RANK, CUME_DIST -> true;
    };
  }

  @Override
  public boolean dependsOnOrder() {
    return false;
  }
}
