package io.gpuscan.spark.internal.partition;

import io.gpuscan.arrow.internal.pack.Buckets;
import java.io.Serializable;

/**
 * A place in the sort order, given by a row of keys. The cut compares only the first {@code depth}
 * keys. Rows that equal it on those fall on a side by their origin, which is the input partition
 * that they came from.
 *
 * @param depth how many keys it compares
 * @param origin equal rows of this origin or a later one lie after the cut. {@link #BEFORE_ALL} and
 *     {@link #AFTER_ALL} put the cut before or after all of the equal rows.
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
    /** Both sides hold rows of the same group of ties, and some function treats ties as a group. */
    TIES
  }
}
