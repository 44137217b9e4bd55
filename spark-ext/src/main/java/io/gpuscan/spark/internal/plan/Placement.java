package io.gpuscan.spark.internal.plan;

/** How the rows of a window reach the tasks that evaluate them. */
public enum Placement {
  /** The child has them clustered already. */
  IN_PLACE,
  /** A packed shuffle into exactly Spark's partitions, because a later operator relies on them. */
  CLUSTERED,
  /** A packed shuffle that merges small buckets, where a later operator needs only whole keys. */
  COALESCED,
  /**
   * A packed shuffle into tasks that depend only on the keys, because a later operator can tell
   * which partition a row is in. Only a window with no partition keys is split.
   */
  REPEATABLE,
  /** A packed shuffle into tasks of even size. A key may be split between tasks. */
  SPREAD
}
