package io.gpuscan.arrow.internal.sort;

import java.io.Serializable;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * How a window's rows are sorted.
 *
 * @param tieBreakers further keys that fix the order of tied rows, which still count as ties. Rows
 *     that agree on these too stay in their input order.
 */
public record WindowKeys(List<SortKey> partition, List<SortKey> order, List<SortKey> tieBreakers)
    implements Serializable {

  /** For a table whose first columns are so many partition keys, and then the one order key. */
  public static WindowKeys ascending(int partitionKeys) {
    return new WindowKeys(
        IntStream.range(0, partitionKeys).mapToObj(SortKey::ascending).toList(),
        List.of(SortKey.ascending(partitionKeys)),
        List.of());
  }

  public List<SortKey> all() {
    return Stream.of(partition, order, tieBreakers).flatMap(List::stream).toList();
  }
}
