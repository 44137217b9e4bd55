package io.gpuscan.arrow.internal.pack;

import io.gpuscan.arrow.internal.column.ColumnType;
import java.util.List;

/**
 * What a {@link Packer} does with each table.
 *
 * @param narrows false for rows that stay in their task, where a plain copy costs less than
 *     narrowing saves
 * @param fingerprinted the columns that a payload's fingerprint covers. With none it is zero.
 */
public record Packing(Buckets buckets, boolean narrows, List<Integer> fingerprinted) {
  /** Narrowed, and with no fingerprints. */
  public static Packing by(Buckets buckets) {
    return new Packing(buckets, true, List.of());
  }

  /**
   * Whether to narrow a type. String lengths always are. Doubles never are, as all their bits vary.
   */
  boolean narrows(ColumnType type) {
    return type == ColumnType.BYTES || (narrows && type != ColumnType.FLOAT64);
  }
}
