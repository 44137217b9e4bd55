package io.gpuscan.spark.internal.vectors;

import java.lang.reflect.Field;
import org.apache.spark.sql.execution.datasources.parquet.ParquetDictionary;
import org.apache.spark.sql.execution.vectorized.WritableColumnVector;

/**
 * Tells when two batches share a dictionary, as all those of a Parquet column chunk do. Spark keeps
 * it private, and wraps it anew for each batch, so it comes by reflection.
 */
final class Dictionaries {
  private static final Field WRAPPER = field(WritableColumnVector.class);
  private static final Field PARQUETS = field(ParquetDictionary.class);

  private Dictionaries() {}

  /**
   * An object that is the same for vectors with the same dictionary. If reflection fails it is a
   * new one each time, so that the dictionaries count as different.
   */
  static Object identity(WritableColumnVector vector) {
    try {
      return WRAPPER != null
              && PARQUETS != null
              && WRAPPER.get(vector) instanceof ParquetDictionary wrapper
          ? PARQUETS.get(wrapper)
          : new Object();
    } catch (IllegalAccessException refused) {
      return new Object();
    }
  }

  /** Null for a Spark that has changed the class. */
  private static Field field(Class<?> owner) {
    try {
      Field field = owner.getDeclaredField("dictionary");
      return field.trySetAccessible() ? field : null;
    } catch (NoSuchFieldException changed) {
      return null;
    }
  }
}
