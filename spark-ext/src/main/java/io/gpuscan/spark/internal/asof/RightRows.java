package io.gpuscan.spark.internal.asof;

import io.gpuscan.arrow.internal.column.Column;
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

  private record Timed(long time, UnsafeRow values) {}

  /** A slot of the hash table is a key's address, and the start and end of its times. */
  private static final int SLOT = 3;

  /** It is at most half full, and a slot whose end is 0 is empty. */
  private final int[] slots;

  private final int mask;
  private final PackedRows keys;
  private final PackedRows values;
  private final int fields;

  /** The distinct times of each key, in order. */
  private final long[] times;

  /** For each of those, the address of its first row in input order, and of its last. */
  private final int[] firsts;

  private final int[] lasts;

  private RightRows(InternalRow[] sent, List<DataType> types) {
    fields = ((StructType) types.get(types.size() - 1)).length();
    Map<UnsafeRow, List<Timed>> groups = byKey(sent, types);
    mask = 4 * Integer.highestOneBit(groups.size() + 1) - 1;
    slots = new int[Math.multiplyExact(SLOT, mask + 1)];
    keys = new PackedRows(groups.keySet().stream());
    values = new PackedRows(groups.values().stream().flatMap(List::stream).map(Timed::values));
    times = new long[sent.length];
    firsts = new int[sent.length];
    lasts = new int[sent.length];
    int end = 0;
    for (Map.Entry<UnsafeRow, List<Timed>> group : groups.entrySet()) {
      int slot = slotOf(group.getKey());
      slots[slot] = keys.add(group.getKey());
      slots[slot + 1] = end;
      end = append(group.getValue(), end);
      slots[slot + 2] = end;
    }
  }

  private Map<UnsafeRow, List<Timed>> byKey(InternalRow[] sent, List<DataType> types) {
    int time = types.size() - 2;
    UnsafeProjection keyOf =
        UnsafeProjection.create(types.subList(0, time).toArray(DataType[]::new));
    Map<UnsafeRow, List<Timed>> groups = new HashMap<>();
    for (InternalRow row : sent) {
      groups
          .computeIfAbsent(keyOf.apply(row).copy(), key -> new ArrayList<>(1))
          .add(
              new Timed(
                  orderedValue(row.get(time, types.get(time))),
                  (UnsafeRow) row.getStruct(time + 1, fields)));
    }
    return groups;
  }

  /** Adds the rows of one key, and returns the end of its times. */
  private int append(List<Timed> group, int start) {
    group.sort(Comparator.comparingLong(Timed::time));
    int end = start;
    for (Timed row : group) {
      int address = values.add(row.values);
      if (end == start || times[end - 1] != row.time) {
        times[end] = row.time;
        firsts[end++] = address;
      }
      lasts[end - 1] = address;
    }
    return end;
  }

  /** The slot that has this key, or else the empty one where it belongs. */
  private int slotOf(UnsafeRow key) {
    int index = key.hashCode() & mask;
    while (slots[SLOT * index + 2] != 0 && !keys.holds(slots[SLOT * index], key)) {
      index = (index + 1) & mask;
    }
    return SLOT * index;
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
    int slot = slotOf(key);
    int start = slots[slot + 1];
    int end = slots[slot + 2];
    boolean backward = look.direction() == Direction.BACKWARD;
    int at = Arrays.binarySearch(times, start, end, time);
    if (at < 0) {
      at = backward ? ~at - 1 : ~at;
    } else if (!look.isExact()) {
      at += backward ? -1 : 1;
    }
    return at < start || at >= end ? null : values.get((backward ? lasts : firsts)[at], fields);
  }

  /** A number that sorts as the time does in Spark. Generated code picks the overload. */
  public static long ordered(long time) {
    return time;
  }

  /** The engines compare their words unsigned, and the search here compares them signed. */
  public static long ordered(double time) {
    return Column.ordered(time) ^ Long.MIN_VALUE;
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
