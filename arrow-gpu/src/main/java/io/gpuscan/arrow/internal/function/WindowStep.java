package io.gpuscan.arrow.internal.function;

import io.gpuscan.arrow.internal.column.Column;
import io.gpuscan.arrow.internal.column.HostRows;
import io.gpuscan.arrow.internal.column.Table;
import io.gpuscan.arrow.internal.column.Workspace;
import io.gpuscan.arrow.internal.runtime.CudaStream;
import io.gpuscan.arrow.internal.runtime.EngineStream;
import io.gpuscan.arrow.internal.sort.KeySorter;
import io.gpuscan.arrow.internal.sort.SortedRows;
import java.util.BitSet;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * One trip through an engine: upload, sort, evaluate, download. Each instance serves one call.
 * Close the stream before the host's workspace, since a failed call may leave copies in flight.
 */
public final class WindowStep {
  /** Where the time of a call went, and what crossed the bus. */
  public record Cost(long sortNanos, long evaluateNanos, long copyNanos, long bytesCopied) {}

  private final WindowSpec spec;
  private final HostRows input;
  private final EngineStream stream;
  private final Workspace host;
  private final boolean onDevice;

  /** The CPU engine writes straight into host memory, and has nothing to download. */
  private final Workspace engine;

  private long sortNanos;
  private long evaluateNanos;
  private long copyNanos;
  private long bytesCopied;
  private long mark = System.nanoTime();

  public WindowStep(WindowSpec spec, HostRows input, EngineStream stream, Workspace host) {
    this.spec = spec;
    this.input = input;
    this.stream = stream;
    this.host = host;
    onDevice = stream instanceof CudaStream;
    engine = onDevice ? Workspace.in(stream) : host;
  }

  public Cost cost() {
    return new Cost(sortNanos, evaluateNanos, copyNanos, bytesCopied);
  }

  /** Sorts the rows without evaluating them, and returns the wanted columns on the host. */
  public SortedRows sort(BitSet wanted) {
    SortedRows sorted = sortOnEngine(wanted, Optional.empty());
    if (onDevice) {
      sorted = sorted.download(host, stream);
      bytesCopied += sorted.columns().values().stream().mapToLong(Column::byteSize).sum();
      copyNanos += lap();
    }
    return sorted;
  }

  /** Sorts and evaluates the rows, and returns the output on the host. */
  public Evaluated evaluate(Carry carry) {
    return evaluate(carry, Optional.empty());
  }

  /**
   * As above, but if {@code winners} is given, only the rows within that limit are returned. All
   * the functions must then be ranks, and the task must have no halo or witnesses before its own
   * rows.
   */
  public Evaluated evaluate(Carry carry, Optional<Winners> winners) {
    BitSet wanted = spec.evaluatedColumns();
    spec.functions().stream()
        .filter(Value.class::isInstance)
        .forEach(value -> ((Value) value).fallback().forEach(wanted::set));
    Map<Column, Column> onHost = new IdentityHashMap<>();
    SortedRows sorted;
    if (input instanceof SortedTable table && winners.isEmpty()) {
      sorted = uploadInOrder(table, wanted, onHost);
    } else {
      spec.outputColumns().forEach(wanted::set);
      sorted = sortOnEngine(wanted, winners);
    }
    Evaluated evaluated;
    try (Workspace scratch = Workspace.in(stream)) {
      evaluated = Evaluator.evaluate(spec, sorted, carry, stream, scratch, engine);
    }
    if (onDevice) {
      // Only the GPU gathers values here. The CPU engine does it later, a batch at a time as Spark
      // reads them, so that they are still in its cache.
      long text = sorted.columns().values().stream().mapToLong(Column::textBytes).sum();
      evaluated = new ValueGather(stream, engine).all(evaluated, text);
    }
    evaluateNanos += lap();
    evaluated =
        evaluated.moved(
            column ->
                onHost.containsKey(column) ? onHost.get(column) : download(column, sorted.rows()));
    copyNanos += lap();
    return evaluated;
  }

  /**
   * For each look, the position of each row's closest right row, on the host. The input has only
   * the keys and the time of an as-of join, and the right rows are sorted by the same columns.
   */
  public List<Column> closest(Table right, List<Look> looks) {
    HostRows.Uploaded sent = input.uploadTo(stream, spec.allColumns());
    Table left =
        new Table(spec.allColumns().stream().mapToObj(sent.columns()::get).toList(), input.rows());
    Table sorted = right.uploadTo(stream);
    bytesCopied +=
        onDevice ? sent.bytes() + sorted.columns().stream().mapToLong(Column::byteSize).sum() : 0;
    copyNanos += lap();
    List<Column> positions = looks.stream().map(look -> engine.words(left.rows())).toList();
    ClosestKernels.on(stream).find(left, sorted, looks, positions);
    evaluateNanos += lap();
    List<Column> onHost = positions.stream().map(column -> download(column, left.rows())).toList();
    copyNanos += lap();
    return onHost;
  }

  private Column download(Column column, long rows) {
    if (!onDevice) {
      return column;
    }
    bytesCopied += column.byteSize();
    return host.download(column, rows, stream);
  }

  /**
   * Uploads the wanted columns of rows that are already sorted. Other output columns stay on the
   * host, since the evaluation only passes them on.
   *
   * @param onHost receives the host's original of each column, so that none is downloaded again
   */
  private SortedRows uploadInOrder(SortedTable rows, BitSet wanted, Map<Column, Column> onHost) {
    HostRows.Uploaded sent = rows.uploadTo(stream, wanted);
    Map<Integer, Column> columns = new HashMap<>(sent.columns());
    spec.outputColumns().forEach(index -> columns.putIfAbsent(index, rows.table().column(index)));
    columns.forEach((index, column) -> onHost.put(column, rows.table().column(index)));
    Column edges = rows.edges().uploadTo(stream);
    onHost.put(edges, rows.edges());
    bytesCopied += onDevice ? sent.bytes() + edges.byteSize() : 0;
    copyNanos += lap();
    return new SortedRows(columns, edges, rows.rows());
  }

  private SortedRows sortOnEngine(BitSet wanted, Optional<Winners> winners) {
    BitSet needed = (BitSet) wanted.clone();
    spec.keys().all().forEach(key -> needed.set(key.column()));
    HostRows.Uploaded sent = input.uploadTo(stream, needed);
    bytesCopied += onDevice ? sent.bytes() : 0;
    copyNanos += lap();
    SortedRows sorted =
        winners.isPresent()
            ? winners.get().sort(sent.columns(), input.rows(), spec.keys(), wanted, stream, engine)
            : KeySorter.sort(sent.columns(), input.rows(), spec.keys(), wanted, stream, engine);
    sent.columns().values().forEach(Column::close);
    input.release();
    sortNanos += lap();
    return sorted;
  }

  /** Waits for the engine, and returns the time since the last wait. */
  private long lap() {
    stream.synchronize();
    long start = mark;
    mark = System.nanoTime();
    return mark - start;
  }
}
