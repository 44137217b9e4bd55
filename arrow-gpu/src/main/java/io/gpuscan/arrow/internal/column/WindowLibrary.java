package io.gpuscan.arrow.internal.column;

import io.gpuscan.arrow.internal.monoid.MonoidSpec;
import io.gpuscan.arrow.internal.monoid.MonoidType;
import io.gpuscan.arrow.internal.runtime.CudaLibrary;
import io.gpuscan.arrow.internal.runtime.Struct;
import java.util.Arrays;
import java.util.stream.Stream;

/** What all callers of {@code gpuscan/window.h} share. Any use of it loads the CUDA library. */
public final class WindowLibrary {
  public static final Struct<Column> COLUMN =
      Struct.<Column>named("gs_column")
          .word("type", column -> column.type().ordinal())
          .word("data", Column::data)
          .word("validity", Column::validity)
          .word("offsets", Column::offsets)
          .checked();

  private WindowLibrary() {}

  /** Binds a class's native methods, if the library has the same monoids as this jar. */
  public static void bind(Class<?> functions) {
    CudaLibrary.bind(WindowLibrary.class);
    long[] expected =
        Stream.of(MonoidType.values())
            .mapToLong(type -> MonoidSpec.of(type).monoid().words())
            .toArray();
    long[] found = new long[expected.length + 1];
    int count = gs_monoid_words(found, found.length);
    if (!Arrays.equals(expected, 0, expected.length, found, 0, count)) {
      throw new IllegalStateException(
          "The CUDA library is of another build than this jar: its monoids have %s words, not %s."
              .formatted(Arrays.toString(Arrays.copyOf(found, count)), Arrays.toString(expected)));
    }
    CudaLibrary.bind(functions);
  }

  /** A pointer to a column's values, or a null one. */
  public static long pointer(Column column) {
    return column == null ? 0 : column.data();
  }

  private static native int gs_monoid_words(long[] sizes, int capacity);
}
