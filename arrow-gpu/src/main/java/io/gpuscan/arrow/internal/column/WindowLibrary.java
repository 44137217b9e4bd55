package io.gpuscan.arrow.internal.column;

import io.gpuscan.arrow.internal.monoid.MonoidSpec;
import io.gpuscan.arrow.internal.monoid.MonoidType;
import io.gpuscan.arrow.internal.runtime.CudaLibrary;
import java.util.Arrays;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * Binds the functions of {@code gpuscan/window.h}, and passes its structs as arrays of words. Each
 * is checked against the size that the library was compiled with, so the two cannot drift apart.
 */
public final class WindowLibrary {
  /** In the order that {@code gs_window_layout} gives their sizes. */
  public enum Struct {
    KEY_FIELD(8),
    BOUNDS(7),
    SEARCH(22),
    RANKING(15),
    CHOICE(18),
    AGGREGATE(69),
    RUN(10);

    private final int words;

    Struct(int words) {
      this.words = words;
    }

    int words() {
      return words;
    }

    /** The struct with these fields. */
    public long[] of(long[]... fields) {
      long[] struct = concat(fields);
      if (struct.length != words) {
        throw new IllegalStateException(this + " has " + words + " words, not " + struct.length);
      }
      return struct;
    }
  }

  private WindowLibrary() {}

  public static void bind(Class<?> functions) {
    CudaLibrary.bind(WindowLibrary.class);
    long[] expected =
        LongStream.concat(
                Stream.of(Struct.values()).mapToLong(struct -> struct.words),
                Stream.of(MonoidType.values())
                    .mapToLong(type -> MonoidSpec.of(type).monoid().words()))
            .toArray();
    long[] found = new long[expected.length + 1];
    int count = gs_window_layout(found, found.length);
    if (!Arrays.equals(expected, 0, expected.length, found, 0, count)) {
      throw new IllegalStateException(
          "The CUDA library is of another build than this jar: its layout is %s, not %s."
              .formatted(Arrays.toString(Arrays.copyOf(found, count)), Arrays.toString(expected)));
    }
    CudaLibrary.bind(functions);
  }

  public static long[] words(long... words) {
    return words;
  }

  /** A {@code gs_column}, all zero if there is none. */
  public static long[] column(Column column) {
    return column == null ? new long[4] : column.struct();
  }

  /** A pointer to a column's values, or a null one. */
  public static long pointer(Column column) {
    return column == null ? 0 : column.data();
  }

  public static long[] concat(long[]... parts) {
    return Stream.of(parts).flatMapToLong(LongStream::of).toArray();
  }

  private static native int gs_window_layout(long[] sizes, int capacity);
}
