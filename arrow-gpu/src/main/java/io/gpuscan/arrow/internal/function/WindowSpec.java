package io.gpuscan.arrow.internal.function;

import io.gpuscan.arrow.internal.column.ColumnType;
import io.gpuscan.arrow.internal.frame.Bound;
import io.gpuscan.arrow.internal.frame.Frame;
import io.gpuscan.arrow.internal.sort.SortKey;
import io.gpuscan.arrow.internal.sort.WindowKeys;
import java.io.Serializable;
import java.util.BitSet;
import java.util.List;
import java.util.stream.Stream;

/**
 * The functions over one window, and its keys.
 *
 * @param outputColumns the columns that are returned before the results
 */
public record WindowSpec(
    List<ColumnType> columns,
    WindowKeys keys,
    List<WindowFunction> functions,
    List<Integer> outputColumns)
    implements Serializable {

  public WindowSpec withTieBreakers(List<SortKey> breakers) {
    return new WindowSpec(
        columns,
        new WindowKeys(keys.partition(), keys.order(), breakers),
        functions,
        outputColumns);
  }

  public Stream<Frame> frames() {
    return functions.stream().flatMap(WindowFunction::frames).distinct();
  }

  public List<Bound.Range> rangeBounds() {
    return frames()
        .flatMap(Frame::bounds)
        .filter(Bound.Range.class::isInstance)
        .map(Bound.Range.class::cast)
        .distinct()
        .toList();
  }

  public boolean followsPeers() {
    return functions.stream().anyMatch(WindowFunction::followsPeers);
  }

  /** The columns that other rows' results depend on. */
  public BitSet inputColumns() {
    BitSet used = evaluatedColumns();
    keys.all().forEach(key -> used.set(key.column()));
    return used;
  }

  /** The columns that the functions read, once they are sorted. */
  public BitSet evaluatedColumns() {
    BitSet used = new BitSet();
    functions.forEach(function -> function.arguments().forEach(used::set));
    for (Bound.Range bound : rangeBounds()) {
      used.set(keys.order().get(0).column());
      if (bound instanceof Bound.Computed computed) {
        used.set(computed.column());
      }
    }
    return used;
  }

  /** Where a function's results start among the outputs of an evaluation. */
  public int firstOutput(int function) {
    return outputColumns.size()
        + functions.stream().limit(function).mapToInt(each -> each.resultTypes().size()).sum();
  }

  public BitSet allColumns() {
    BitSet all = new BitSet();
    all.set(0, columns.size());
    return all;
  }

  /**
   * An upper bound on the working memory of each row, on the host and on an engine alike. It is the
   * stored row, plus the larger of what sorting and evaluating need.
   */
  public long rowBytes() {
    long stored = bytes(columns);
    long stringKeys =
        keys.all().stream().filter(key -> columns.get(key.column()) == ColumnType.BYTES).count();
    long sorting = 28 + (stringKeys == 0 ? 0 : 28 + 5 * stringKeys);
    long results = functions.stream().mapToLong(this::resultBytes).sum();
    long bounds =
        17
            + (followsPeers() ? 16 : 0)
            + 8 * frames().flatMap(Frame::bounds).filter(Bound.Range.class::isInstance).count();
    // Functions run one at a time, and each needs at most a word for each result, and two more.
    long scratch =
        16
            + 8
                * functions.stream()
                    .mapToLong(function -> function.resultTypes().size())
                    .max()
                    .orElse(0);
    long resorting = functions.stream().mapToLong(this::resortingBytes).max().orElse(0);
    return stored + Math.max(stored + sorting, results + bounds + Math.max(scratch, resorting));
  }

  /**
   * The extra bytes for each row that a holistic function needs, to sort its values a second time.
   */
  private long resortingBytes(WindowFunction function) {
    boolean isList = function instanceof Holistic.Members members && members.equality() == null;
    if (isList || !(function instanceof Holistic holistic)) {
      return 0;
    }
    return 52 + (columns.get(holistic.column()) == ColumnType.BYTES ? 33 : 0);
  }

  /** The working memory of rows whose strings have this total length. */
  public long workingBytes(long rows, long stringBytes) {
    return rows * rowBytes() + 2 * stringBytes;
  }

  /** The result of a value function is first a position, and then the value itself. */
  private long resultBytes(WindowFunction function) {
    long bytes = bytes(function.resultTypes());
    return function instanceof Value value
        ? Math.max(bytes, bytes(List.of(columns.get(value.column()))))
        : bytes;
  }

  private static long bytes(List<ColumnType> types) {
    return types.stream().mapToLong(type -> type.width() + 1).sum();
  }
}
