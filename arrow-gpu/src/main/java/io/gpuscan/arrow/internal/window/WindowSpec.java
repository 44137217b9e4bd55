package io.gpuscan.arrow.internal.window;

import java.io.Serializable;
import java.util.BitSet;
import java.util.List;
import java.util.stream.Stream;

/**
 * The functions over one window, and its keys.
 *
 * @param tieBreakers order rows further without making them differ as peers; rows that tie on these
 *     too stay in their input order
 * @param outputColumns how many of the leading columns are returned beside the results
 */
public record WindowSpec(
    List<ColumnType> columns,
    List<SortKey> partitionKeys,
    List<SortKey> orderKeys,
    List<SortKey> tieBreakers,
    List<ScanFunction> functions,
    int outputColumns)
    implements Serializable {

  /** A window that only sorts. */
  public static WindowSpec sorting(List<ColumnType> columns, List<SortKey> keys) {
    return new WindowSpec(columns, List.of(), List.of(), keys, List.of(), columns.size());
  }

  public WindowSpec withTieBreakers(List<SortKey> keys) {
    return new WindowSpec(columns, partitionKeys, orderKeys, keys, functions, outputColumns);
  }

  public List<SortKey> sortKeys() {
    return Stream.of(partitionKeys, orderKeys, tieBreakers).flatMap(List::stream).toList();
  }

  /** Whether some function gives all the rows that tie on the keys one result. */
  public boolean tiesShareResults() {
    return functions.stream().anyMatch(function -> function.frame().tiesShareResult());
  }

  /** The columns that the results depend on. */
  public BitSet inputColumns() {
    BitSet used = new BitSet();
    sortKeys().forEach(key -> used.set(key.column()));
    functions.forEach(function -> function.arguments().forEach(used::set));
    return used;
  }

  /** An upper bound on the working memory of a scan, on the host and on the engine alike. */
  public long workingBytes(long rows, long stringBytes) {
    long stored = columns.stream().mapToLong(type -> type.width() + 1).sum();
    long results = functions.stream().mapToLong(f -> f.resultType().width() + 1).sum();
    long stringKeys =
        sortKeys().stream().filter(key -> columns.get(key.column()) == ColumnType.BYTES).count();
    long sorting = 28 + (stringKeys == 0 ? 0 : 24 + 5 * stringKeys);
    return rows * (2 * stored + results + sorting) + 2 * stringBytes;
  }
}
