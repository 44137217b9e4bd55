package io.gpuscan.arrow.internal.pack;

import java.util.Arrays;

/**
 * Lists rows by bucket, one block of rows at a time. A run is the rows of one bucket in one block.
 * Copying a column run by run reads within what a core's cache holds, and writes in sequence.
 */
final class BucketRuns {
  private static final int MIN_BLOCK_ROWS = 8192;
  private static final int ROWS_PER_RUN = 64;

  private final int[] counts;
  private final int[] shifts;
  private final int blockRows;
  private int[] ranks = new int[0];
  private int[] order = new int[0];
  private int[] ends = new int[0];
  private int runs;

  BucketRuns(int buckets) {
    counts = new int[buckets];
    shifts = new int[buckets];
    blockRows = Math.max(MIN_BLOCK_ROWS, ROWS_PER_RUN * buckets);
  }

  void group(int[] bucketOf, int rows) {
    if (order.length < rows) {
      order = new int[rows];
      Arrays.setAll(order, row -> row);
      ranks = order.clone();
      ends = new int[(rows / blockRows + 1) * counts.length];
    }
    runs = 0;
    if (counts.length == 1) {
      counts[0] = rows;
      ends[runs++] = rows;
      return;
    }
    Arrays.fill(counts, 0);
    for (int from = 0; from < rows; from += blockRows) {
      groupBlock(bucketOf, from, Math.min(rows, from + blockRows));
    }
  }

  int[] rowsByBucket() {
    return counts;
  }

  /** A row's place among the rows of its bucket. */
  int rank(int row) {
    return ranks[row];
  }

  /** The rows of each run in turn. A bucket's rows keep their order. */
  int[] order() {
    return order;
  }

  /** The number of runs, some of which may be empty. */
  int runs() {
    return runs;
  }

  int bucket(int run) {
    return run % counts.length;
  }

  /** Where a run starts in {@link #order}. */
  int start(int run) {
    return run == 0 ? 0 : ends[run - 1];
  }

  int end(int run) {
    return ends[run];
  }

  private void groupBlock(int[] bucketOf, int from, int to) {
    System.arraycopy(counts, 0, shifts, 0, counts.length);
    rankRows(bucketOf, from, to);
    int next = from;
    for (int bucket = 0; bucket < counts.length; bucket++) {
      shifts[bucket] = next - shifts[bucket];
      next = shifts[bucket] + counts[bucket];
      ends[runs++] = next;
    }
    placeRows(bucketOf, from, to);
  }

  private void rankRows(int[] bucketOf, int from, int to) {
    for (int row = from; row < to; row++) {
      ranks[row] = counts[bucketOf[row]]++;
    }
  }

  private void placeRows(int[] bucketOf, int from, int to) {
    for (int row = from; row < to; row++) {
      order[shifts[bucketOf[row]] + ranks[row]] = row;
    }
  }
}
