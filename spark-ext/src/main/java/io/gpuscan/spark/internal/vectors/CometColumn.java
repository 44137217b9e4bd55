package io.gpuscan.spark.internal.vectors;

import java.lang.reflect.Method;
import java.util.Map;
import java.util.Optional;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.unsafe.Platform;

/**
 * The Arrow buffers behind one of Comet's vectors, which are copied in bulk. Comet renames Arrow's
 * classes, so the addresses come by reflection. They are good until Comet's next batch.
 */
final class CometColumn implements OffsetStrings {
  private static final String PLAIN_VECTOR = "org.apache.comet.vector.CometPlainVector";

  /**
   * The layouts by the name of Arrow's class. Any other is read value by value, as are booleans,
   * which Arrow stores as bits.
   */
  private static final Map<String, Encoding> LAYOUTS =
      Map.ofEntries(
          Map.entry("TinyIntVector", Encoding.BYTE),
          Map.entry("SmallIntVector", Encoding.SHORT),
          Map.entry("IntVector", Encoding.INT),
          Map.entry("DateDayVector", Encoding.INT),
          Map.entry("BigIntVector", Encoding.LONG),
          Map.entry("TimeStampMicroVector", Encoding.LONG),
          Map.entry("TimeStampMicroTZVector", Encoding.LONG),
          Map.entry("Float4Vector", Encoding.FLOAT),
          Map.entry("Float8Vector", Encoding.DOUBLE),
          Map.entry("DecimalVector", Encoding.LARGE_DECIMAL),
          Map.entry("VarCharVector", Encoding.STRING),
          Map.entry("VarBinaryVector", Encoding.BINARY));

  private record Getters(Method arrow, Method data, Method offsets) {}

  /** Empty for any other class of vector, and for a Comet that has changed these methods. */
  private static final ClassValue<Optional<Getters>> GETTERS =
      new ClassValue<>() {
        @Override
        protected Optional<Getters> computeValue(Class<?> type) {
          if (!type.getName().equals(PLAIN_VECTOR)) {
            return Optional.empty();
          }
          try {
            Method arrow = type.getMethod("getValueVector");
            Class<?> field =
                Class.forName(
                    arrow.getReturnType().getPackageName() + ".FieldVector",
                    false,
                    type.getClassLoader());
            return Optional.of(
                new Getters(
                    arrow,
                    field.getMethod("getDataBufferAddress"),
                    field.getMethod("getOffsetBufferAddress")));
          } catch (ReflectiveOperationException changed) {
            return Optional.empty();
          }
        }
      };

  private final Encoding layout;
  private final long data;
  private final long offsets;

  private CometColumn(Encoding layout, long data, long offsets) {
    this.layout = layout;
    this.data = data;
    this.offsets = offsets;
  }

  /**
   * Null unless the vector is Comet's, and holds values of this encoding as Arrow lays them out.
   */
  static CometColumn of(ColumnVector vector, Encoding encoding) {
    Getters getters = GETTERS.get(vector.getClass()).orElse(null);
    if (getters == null) {
      return null;
    }
    try {
      Object arrow = getters.arrow.invoke(vector);
      Encoding layout = LAYOUTS.get(arrow.getClass().getSimpleName());
      if (layout != (encoding == Encoding.SMALL_DECIMAL ? Encoding.LARGE_DECIMAL : encoding)) {
        return null;
      }
      boolean variable = layout == Encoding.STRING || layout == Encoding.BINARY;
      long offsets = variable ? (long) getters.offsets.invoke(arrow) : 0;
      return new CometColumn(layout, (long) getters.data.invoke(arrow), offsets);
    } catch (ReflectiveOperationException failure) {
      throw new IllegalStateException("Comet did not give the buffers of a column.", failure);
    }
  }

  /** Copies a range of fixed-width values to an address. The values of NULLs are undefined. */
  void copyValues(int from, int count, long width, long target) {
    if (width == layout.columnType().width()) {
      Platform.copyMemory(null, data + width * from, null, target, width * count);
    } else {
      // Every Arrow decimal has 128 bits, and a short one is the lower half.
      for (int i = 0; i < count; i++) {
        Platform.putLong(null, target + 8L * i, Platform.getLong(null, data + 16L * (from + i)));
      }
    }
  }

  @Override
  public int length(int row) {
    return offset(row + 1) - offset(row);
  }

  @Override
  public void copyBytes(int start, int length, long target) {
    ValueWriter.copy(null, data + start, target, length);
  }

  @Override
  public int offset(int row) {
    return Platform.getInt(null, offsets + 4L * row);
  }
}
