package io.gpuscan.arrow.internal.function;

import io.gpuscan.arrow.internal.column.ColumnType;
import io.gpuscan.arrow.internal.frame.Frame;
import io.gpuscan.arrow.internal.monoid.MonoidSpec;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;

/** A monoid, folded over each row's frame. */
public record Aggregate(
    MonoidSpec monoid,
    Frame frame,
    List<Integer> arguments,
    List<ColumnType> resultTypes,
    boolean nullOnOverflow)
    implements WindowFunction {

  @Override
  public <R> R match(
      Function<Ranking, R> ifRanking,
      Function<Value, R> ifValue,
      Function<Aggregate, R> ifAggregate,
      Function<Holistic, R> ifHolistic) {
    return ifAggregate.apply(this);
  }

  @Override
  public Stream<Frame> frames() {
    return Stream.of(frame);
  }

  @Override
  public boolean dependsOnOrder() {
    return monoid.type().dependsOnOrder();
  }
}
