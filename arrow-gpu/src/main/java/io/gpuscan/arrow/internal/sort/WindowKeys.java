package io.gpuscan.arrow.internal.sort;

import java.io.Serializable;
import java.util.List;
import java.util.stream.Stream;

/**
 * How a window's rows are sorted.
 *
 * @param tieBreakers further keys that fix the order of tied rows, which still count as ties. Rows
 *     that agree on these too stay in their input order.
 */
public record WindowKeys(List<SortKey> partition, List<SortKey> order, List<SortKey> tieBreakers)
    implements Serializable {

  public List<SortKey> all() {
    return Stream.of(partition, order, tieBreakers).flatMap(List::stream).toList();
  }
}
