package io.gpuscan.arrow.internal.function;

import io.gpuscan.arrow.internal.column.Column;
import io.gpuscan.arrow.internal.column.ColumnType;
import io.gpuscan.arrow.internal.column.Workspace;
import io.gpuscan.arrow.internal.runtime.Buffer;
import io.gpuscan.arrow.internal.runtime.EngineStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * Turns positions into the values that lie there. All columns are in one engine's memory.
 *
 * <p>The GPU gathers the values of a whole step before it downloads them. The CPU engine gathers
 * each batch as Spark reads it, which keeps the values in cache. It also does that for the GPU if
 * the picked strings would be longer than the step's own.
 */
public final class ValueGather {
  private final EngineStream stream;
  private final GatherKernels kernels;
  private final Workspace results;

  public ValueGather(EngineStream stream, Workspace results) {
    this.stream = stream;
    this.results = results;
    kernels = GatherKernels.on(stream);
  }

  /**
   * How many of these rows can be gathered within {@code maxTextBytes} of text, and at least one.
   * The columns must be on the host.
   */
  public static int rowsThatFit(Output output, long from, int rows, long maxTextBytes) {
    return output.source().type() == ColumnType.BYTES
        ? CpuGatherKernels.rowsThatFit(new GatherKernels.Picks(output, from, rows), maxTextBytes)
        : rows;
  }

  /** The values of some rows of an output that has positions. */
  public Column values(Output output, long from, int rows) {
    return gather(new GatherKernels.Picks(output, from, rows), true, Long.MAX_VALUE).orElseThrow();
  }

  /** Gathers a column at the first {@code rows} positions, none of which may be negative. */
  public Column rows(Column source, Column positions, int rows) {
    GatherKernels.Picks picks =
        new GatherKernels.Picks(new Output(source, positions, null), 0, rows);
    return gather(picks, source.isNullable(), Long.MAX_VALUE).orElseThrow();
  }

  /**
   * Replaces each output's positions by the values that they pick, and closes the positions. Every
   * row may pick the same long string, so an output keeps its positions if its text would take the
   * total past {@code maxTextBytes}.
   */
  Evaluated all(Evaluated evaluated, long maxTextBytes) {
    List<Output> outputs = new ArrayList<>();
    long room = maxTextBytes;
    for (Output output : evaluated.outputs()) {
      Optional<Column> values =
          output.positions() == null
              ? Optional.empty()
              : gather(new GatherKernels.Picks(output, 0, (int) evaluated.rows()), true, room);
      if (values.isPresent()) {
        output.positions().close();
        room -= values.get().textBytes();
      }
      outputs.add(values.map(Output::of).orElse(output));
    }
    return evaluated.withOutputs(outputs);
  }

  private Optional<Column> gather(GatherKernels.Picks picks, boolean nullable, long maxTextBytes) {
    ColumnType type = picks.output().source().type();
    Column target;
    if (type == ColumnType.BYTES) {
      try (Buffer offsets = stream.allocate(8L * picks.rows() + 8)) {
        kernels.measure(picks, offsets.address());
        long bytes = stream.read(offsets.address() + 8L * picks.rows(), 1)[0];
        if (bytes > maxTextBytes) {
          return Optional.empty();
        }
        target = results.allocate(type, picks.rows(), nullable, bytes);
        stream.copy(offsets.address(), target.offsets(), offsets.size());
      }
    } else {
      target = results.allocate(type, picks.rows(), nullable);
    }
    kernels.gather(picks, target);
    return Optional.of(target);
  }
}
