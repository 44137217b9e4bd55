package io.gpuscan.spark.internal.vectors;

import java.io.IOException;
import org.apache.spark.sql.vectorized.ColumnarBatch;

/**
 * Evaluates filters and projections for the rows of a batch, and reads only the columns they use.
 */
public interface RowLoop {
  /** Goes from a row until the batch ends or the results are full, and returns the next row. */
  int run(ColumnarBatch batch, int from, KeptRows kept) throws IOException;
}
