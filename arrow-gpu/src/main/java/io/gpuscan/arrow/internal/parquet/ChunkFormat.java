package io.gpuscan.arrow.internal.parquet;

import io.gpuscan.arrow.internal.column.ColumnType;
import java.math.BigInteger;

/**
 * How a column of a file stores its values, and what they become.
 *
 * @param width the bytes of each stored value, or 0 if each has its length before it
 * @param optional whether its pages have definition levels
 * @param lowest a number below this, or above the highest, is refused
 */
public record ChunkFormat(
    Form form,
    int width,
    boolean optional,
    ColumnType type,
    BigInteger lowest,
    BigInteger highest) {
  /** In the order of {@code gs_value_form}. */
  public enum Form {
    BOOLEAN,
    SIGNED,
    UNSIGNED,
    MILLISECONDS,
    INT96,
    DECIMAL,
    STRING
  }
}
