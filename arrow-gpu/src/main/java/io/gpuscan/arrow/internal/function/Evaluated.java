package io.gpuscan.arrow.internal.function;

import io.gpuscan.arrow.internal.column.Column;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * Sorted rows with their results. Whoever made the columns closes them.
 *
 * @param outputs the columns that pass through, then the results of each function
 * @param edges as in {@link SortedRows}, for a later window over the same keys
 * @param own the rows to return. The others are halo or witnesses.
 * @param failure the first of the own rows whose result is an error; the rows before it are right
 */
public record Evaluated(
    List<Output> outputs, Column edges, long rows, Carry.Span own, Optional<Failure> failure) {
  /**
   * A result that does not fit its type. Its column holds the nearest value that it could.
   *
   * @param function its index, or empty if it was a RANGE bound that overflowed
   */
  public record Failure(OptionalInt function, long row) {}

  /**
   * The same result with each column replaced by a copy, such as a download. A column that several
   * outputs share is copied once.
   */
  public Evaluated moved(UnaryOperator<Column> move) {
    Map<Column, Column> moved = new IdentityHashMap<>();
    return new Evaluated(
        outputs.stream()
            .map(output -> output.map(column -> moved.computeIfAbsent(column, move)))
            .toList(),
        moved.computeIfAbsent(edges, move),
        rows,
        own,
        failure);
  }

  Evaluated withOutputs(List<Output> others) {
    return new Evaluated(others, edges, rows, own, failure);
  }

  /** Each of its columns, once. */
  public Stream<Column> columns() {
    Stream<Column> parts =
        outputs.stream()
            .flatMap(output -> Stream.of(output.source(), output.positions(), output.fallback()));
    return Stream.concat(parts, Stream.of(edges)).filter(Objects::nonNull).distinct();
  }

  /** The memory that the columns take, unless they are paged. */
  public long bytes() {
    return columns().mapToLong(Column::byteSize).sum();
  }
}
