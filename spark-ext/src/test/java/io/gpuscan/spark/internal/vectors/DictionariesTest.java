package io.gpuscan.spark.internal.vectors;

import static org.assertj.core.api.Assertions.assertThat;

import org.apache.parquet.column.Dictionary;
import org.apache.spark.sql.execution.datasources.parquet.ParquetDictionary;
import org.apache.spark.sql.execution.vectorized.OnHeapColumnVector;
import org.apache.spark.sql.types.DataTypes;
import org.junit.jupiter.api.Test;

/**
 * If Spark hid its dictionaries elsewhere, strings would only be slower, and no query would tell.
 */
class DictionariesTest {
  private static Dictionary dictionary() {
    return new Dictionary(org.apache.parquet.column.Encoding.PLAIN) {
      @Override
      public int getMaxId() {
        return 0;
      }
    };
  }

  private static Object identityInABatch(Dictionary dictionary) {
    try (OnHeapColumnVector vector = new OnHeapColumnVector(1, DataTypes.StringType)) {
      vector.setDictionary(new ParquetDictionary(dictionary, false));
      return Dictionaries.identity(vector);
    }
  }

  @Test
  void batchesOfOneChunkShareTheirDictionary() {
    Dictionary chunk = dictionary();

    assertThat(identityInABatch(chunk))
        .isSameAs(identityInABatch(chunk))
        .isNotSameAs(identityInABatch(dictionary()));
  }
}
