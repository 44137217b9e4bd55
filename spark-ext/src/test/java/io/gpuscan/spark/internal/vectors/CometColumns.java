package io.gpuscan.spark.internal.vectors;

import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.vectorized.ColumnVector;

/** Shows which columns miss the bulk copy, since they would still give the right answers. */
public final class CometColumns {
  private CometColumns() {}

  /** The types of such columns in any batch of an operator. */
  public static List<String> readOneByOne(SparkPlan source) {
    return source
        .executeColumnar()
        .toJavaRDD()
        .flatMap(
            batch ->
                IntStream.range(0, batch.numCols())
                    .mapToObj(batch::column)
                    .filter(vector -> !isCopiedInBulk(vector))
                    .map(vector -> vector.dataType().sql())
                    .toList()
                    .iterator())
        .collect();
  }

  private static boolean isCopiedInBulk(ColumnVector vector) {
    return CometColumn.of(vector, Encoding.of(vector.dataType())) != null;
  }
}
