package io.gpuscan.spark.internal.vectors;

import org.apache.spark.sql.execution.vectorized.WritableColumnVector;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.unsafe.types.UTF8String;

/**
 * Gives generated code the strings of a column, without copying those of a dictionary each time.
 */
public final class LoopStrings {
  private final DictionaryStrings dictionary = new DictionaryStrings();
  private ColumnVector vector;
  private boolean encoded;

  /** Starts on a batch. */
  public void open(ColumnVector column) {
    vector = column;
    encoded = column instanceof WritableColumnVector own && own.hasDictionary();
    if (encoded) {
      dictionary.open((WritableColumnVector) column);
    }
  }

  /** The row must not be NULL. */
  public UTF8String get(int row) {
    return encoded ? dictionary.get(row) : vector.getUTF8String(row);
  }
}
