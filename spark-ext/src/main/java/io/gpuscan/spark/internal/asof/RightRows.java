package io.gpuscan.spark.internal.asof;

import io.gpuscan.spark.internal.vectors.Encoding;
import io.gpuscan.sql.internal.asof.Direction;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.WeakHashMap;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.types.DoubleType;
import org.apache.spark.sql.types.FloatType;
import org.apache.spark.sql.types.StructType;

/**
 * The broadcast side of an as-of join, by key and in order of time. An executor's tasks share it.
 */
public final class RightRows {
  /** Each goes when Spark drops the broadcast array, which it must therefore not refer to. */
  private static final Map<InternalRow[], Shared> BUILT = new WeakHashMap<>();

  /** Lets tasks wait for their own join's rows only. */
  private static final class Shared {
    private RightRows rows;

    synchronized RightRows get(InternalRow[] sent, List<DataType> types) {
      if (rows == null) {
        rows = new RightRows(sent, types);
      }
      return rows;
    }
  }

  /** The rows of one key. For each distinct time it has the first and the last, in input order. */
  private record Key(long[] times, InternalRow[] firsts, InternalRow[] lasts) {}

  private record Timed(long time, InternalRow values) {}

  private final Map<UnsafeRow, Key> keys = new HashMap<>();

  private RightRows(InternalRow[] sent, List<DataType> types) {
    int time = types.size() - 2;
    int fields = ((StructType) types.get(time + 1)).length();
    UnsafeProjection keyOf =
        UnsafeProjection.create(types.subList(0, time).toArray(DataType[]::new));
    Map<UnsafeRow, List<Timed>> groups = new HashMap<>();
    for (InternalRow row : sent) {
      UnsafeRow key = keyOf.apply(row);
      List<Timed> group = groups.get(key);
      if (group == null) {
        group = new ArrayList<>(1);
        groups.put(key.copy(), group);
      }
      group.add(
          new Timed(orderedValue(row.get(time, types.get(time))), row.getStruct(time + 1, fields)));
    }
    groups.forEach((key, group) -> keys.put(key, sorted(group)));
  }

  private static Key sorted(List<Timed> group) {
    group.sort(Comparator.comparingLong(Timed::time));
    long[] times = new long[group.size()];
    InternalRow[] firsts = new InternalRow[times.length];
    InternalRow[] lasts = new InternalRow[times.length];
    int distinct = 0;
    for (Timed row : group) {
      if (distinct == 0 || times[distinct - 1] != row.time) {
        times[distinct] = row.time;
        firsts[distinct++] = row.values;
      }
      lasts[distinct - 1] = row.values;
    }
    return distinct == times.length
        ? new Key(times, firsts, firsts)
        : new Key(Arrays.copyOf(times, distinct), firsts, lasts);
  }

  /** Each row has the keys, a time that is not NULL, and a struct of values, of these types. */
  public static RightRows of(Broadcast<InternalRow[]> broadcast, List<DataType> types) {
    InternalRow[] sent = broadcast.value();
    Shared shared;
    synchronized (BUILT) {
      shared = BUILT.computeIfAbsent(sent, unused -> new Shared());
    }
    return shared.get(sent, types);
  }

  /** Keys are compared by their bytes. */
  static boolean takesKey(DataType type) {
    return Encoding.isSortable(type) && !(type instanceof DoubleType || type instanceof FloatType);
  }

  static boolean takesTime(DataType type) {
    return Encoding.of(type) != Encoding.LARGE_DECIMAL;
  }

  /** The values of the closest row, or null. The time is one that {@link #ordered} gave. */
  public InternalRow find(UnsafeRow key, long time, Look look) {
    Key rows = keys.get(key);
    if (rows == null) {
      return null;
    }
    boolean backward = look.direction() == Direction.BACKWARD;
    int at = Arrays.binarySearch(rows.times, time);
    if (at < 0) {
      at = backward ? ~at - 1 : ~at;
    } else if (!look.isExact()) {
      at += backward ? -1 : 1;
    }
    return at < 0 || at == rows.times.length ? null : (backward ? rows.lasts : rows.firsts)[at];
  }

  /** A number that sorts as the time does in Spark. Generated code picks the overload. */
  public static long ordered(long time) {
    return time;
  }

  /** Adding zero turns -0.0 into 0.0, and these bits are the same for every NaN. */
  public static long ordered(double time) {
    long bits = Double.doubleToLongBits(time + 0.0);
    return bits < 0 ? bits ^ Long.MAX_VALUE : bits;
  }

  public static long ordered(Decimal time) {
    return time.toUnscaledLong();
  }

  static long orderedValue(Object time) {
    if (time instanceof Decimal decimal) {
      return ordered(decimal);
    }
    Number number = (Number) time;
    return time instanceof Double || time instanceof Float
        ? ordered(number.doubleValue())
        : number.longValue();
  }
}
