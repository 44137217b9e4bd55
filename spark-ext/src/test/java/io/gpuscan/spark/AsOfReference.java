package io.gpuscan.spark;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;

/** The as-of join by comparing every pair. Rows start with an id, a key and a time as a long. */
record AsOfReference(
    String direction, boolean exact, Long tolerance, boolean keyed, boolean inner) {
  /** The same join of the views l and r. */
  String sql() {
    return "SELECT l.*, r.* FROM l %s JOIN r ON %s gpu_asof(l.t, r.t, '%s', %s, %s)"
        .formatted(
            inner ? "INNER" : "LEFT", keyed ? "l.k = r.k AND" : "", direction, tolerance, exact);
  }

  List<Row> join(List<Row> left, List<Row> right) {
    List<Row> joined = new ArrayList<>();
    for (Row row : left) {
      Row match = match(row, right);
      if (match != null || !inner) {
        Object[] values = new Object[row.size() + right.get(0).size()];
        Arrays.setAll(
            values,
            i -> i < row.size() ? row.get(i) : match == null ? null : match.get(i - row.size()));
        joined.add(RowFactory.create(values));
      }
    }
    return joined;
  }

  private Row match(Row left, List<Row> right) {
    Row before = null;
    Row after = null;
    for (Row row : right) {
      if (left.isNullAt(2)
          || row.isNullAt(2)
          || (keyed && (row.isNullAt(1) || !row.get(1).equals(left.get(1))))) {
        continue;
      }
      long ahead = row.getLong(2) - left.getLong(2);
      if ((ahead == 0 && !exact) || (tolerance != null && Math.abs(ahead) > tolerance)) {
        continue;
      }
      if (ahead <= 0 && (before == null || row.getLong(2) >= before.getLong(2))) {
        before = row;
      }
      if (ahead >= 0 && (after == null || row.getLong(2) < after.getLong(2))) {
        after = row;
      }
    }
    if (!direction.equals("nearest")) {
      return direction.equals("backward") ? before : after;
    } else if (before == null || after == null) {
      return before == null ? after : before;
    }
    return left.getLong(2) - before.getLong(2) <= after.getLong(2) - left.getLong(2)
        ? before
        : after;
  }
}
