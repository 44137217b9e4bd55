package io.gpuscan.arrow.internal.frame;

import io.gpuscan.arrow.internal.column.Column;
import io.gpuscan.arrow.internal.sort.SortedRows;

/** Finds frames in Java. The columns may be paged. */
final class CpuFrameKernels implements FrameKernels {
  @Override
  public void findRuns(SortedRows sorted, byte edge, Runs runs) {
    Column edges = sorted.edges();
    Column starts = runs.starts();
    Column ends = runs.ends();
    long rows = sorted.rows();
    for (long start = 0, end; start < rows; start = end) {
      end = start + 1;
      while (end < rows && (edges.bits(end) & edge) == 0) {
        end++;
      }
      long filled = edge == SortedRows.KEY_EDGE ? start + 1 : end;
      for (long row = start; row < filled; row++) {
        starts.setWord(row, start);
        ends.setWord(row, end);
      }
    }
  }

  @Override
  public void countPeerEdges(SortedRows sorted, Column counts) {
    long count = 0;
    counts.setWord(0, 0);
    for (long row = 0; row < sorted.rows(); row++) {
      count += sorted.edges().bits(row) & SortedRows.PEER_EDGE;
      counts.setWord(row + 1, count);
    }
  }

  @Override
  public void listValues(Column column, long rows, Column counts, Column positions) {
    long count = 0;
    counts.setWord(0, 0);
    for (long row = 0; row < rows; row++) {
      if (column.isValid(row)) {
        positions.setWord(count++, row);
      }
      counts.setWord(row + 1, count);
    }
  }

  /**
   * Follows Spark: a bound never moves backward, and is not computed once it has reached its cap.
   * So an overflow is reported at just the rows where Spark would raise one.
   */
  @Override
  public void search(Search search, Column positions) {
    SortedRows sorted = search.sorted();
    Column order = sorted.column(search.key().column());
    Point bound = new Point(search.key());
    Point candidate = new Point(search.key());
    int stop = search.upper() ? 1 : 0;
    boolean cappedByKey = search.caps() == search.keys().ends();
    for (long start = 0, end; start < sorted.rows(); start = end) {
      end = search.keys().ends().word(start);
      for (long row = start, position = start; row < end; row++) {
        long cap = cappedByKey ? end : search.caps().word(row);
        if (position < cap && bound.setBound(search.bound(), sorted, order, row).overflowed()) {
          search.watch().note(row);
        }
        while (position < cap && candidate.setValue(order, position).compareTo(bound) < stop) {
          position++;
        }
        positions.setWord(row, position);
      }
    }
  }
}
