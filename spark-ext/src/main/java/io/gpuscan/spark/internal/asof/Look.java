package io.gpuscan.spark.internal.asof;

import io.gpuscan.sql.internal.asof.Direction;
import java.util.List;

/** Which right times a candidate may have, compared with the left one. */
public enum Look {
  BEFORE,
  AT_OR_BEFORE,
  AT_OR_AFTER,
  AFTER;

  /** The nearest join has two, and finds an equal time by looking backward. */
  static List<Look> of(ClosestJoin.Search search) {
    Look backward = search.exact() ? AT_OR_BEFORE : BEFORE;
    return switch (search.direction()) {
      case BACKWARD -> List.of(backward);
      case FORWARD -> List.of(search.exact() ? AT_OR_AFTER : AFTER);
      case NEAREST -> List.of(backward, AFTER);
    };
  }

  Direction direction() {
    return this == BEFORE || this == AT_OR_BEFORE ? Direction.BACKWARD : Direction.FORWARD;
  }

  boolean isExact() {
    return this == AT_OR_BEFORE || this == AT_OR_AFTER;
  }
}
