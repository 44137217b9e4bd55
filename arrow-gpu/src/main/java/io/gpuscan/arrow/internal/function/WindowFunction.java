package io.gpuscan.arrow.internal.function;

import io.gpuscan.arrow.internal.column.ColumnType;
import io.gpuscan.arrow.internal.frame.Frame;
import java.io.Serializable;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;

/** What a window computes from sorted rows. Columns are named by their index in the table. */
public sealed interface WindowFunction extends Serializable
    permits Ranking, Value, Aggregate, Holistic {
  /**
   * Calls the case for this kind of function. Use it in place of {@code instanceof}: a new kind
   * adds a case, so that whatever tells the kinds apart does not compile until it handles that one
   * too.
   */
  <R> R match(
      Function<Ranking, R> ifRanking,
      Function<Value, R> ifValue,
      Function<Aggregate, R> ifAggregate,
      Function<Holistic, R> ifHolistic);

  /** The types of the columns that an engine writes for it. */
  List<ColumnType> resultTypes();

  /** The columns that it reads, other than the keys and its frame's bounds. */
  List<Integer> arguments();

  /** The frames whose bounds it needs. */
  Stream<Frame> frames();

  /** Whether a row's result depends on which rows tie with it. */
  default boolean followsPeers() {
    return frames().anyMatch(Frame::followsPeers);
  }

  /** Whether the order of tied rows can change what other rows get, beyond rounding. */
  boolean dependsOnOrder();
}
