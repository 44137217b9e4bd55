package io.gpuscan.spark.internal.partition;

import io.gpuscan.arrow.internal.pack.Buckets;
import java.io.Serializable;

/**
 * A place in the sort order, named by a row of keys. It lies among the rows that equal that row on
 * some leading keys: before those of a given origin, or before or after them all.
 *
 * @param depth how many keys it compares
 * @param isMinor whether it only sets a halo apart, and so should not be where a task ends
 */
public record Cut(int depth, int origin, Seam seam, boolean isMinor) implements Serializable {
  static final int BEFORE_ALL = Buckets.Cut.BEFORE_ALL;
  static final int AFTER_ALL = Buckets.Cut.AFTER_ALL;

  /** What the rows on the two sides of a cut share. */
  public enum Seam {
    NOTHING,
    /** Both sides hold only rows of one key. */
    KEY,
    /** Both sides hold only rows of one group of ties, and some function follows peers. */
    TIES
  }
}
