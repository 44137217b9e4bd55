package io.gpuscan.spark.internal.plan;

import static io.gpuscan.sql.internal.interop.Scala.list;

import io.gpuscan.spark.internal.interop.Pull;
import io.gpuscan.spark.internal.interop.TaskRdd;
import io.gpuscan.spark.internal.vectors.BatchVector;
import io.gpuscan.spark.internal.vectors.OpaqueRows;
import java.util.List;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.vectorized.ColumnarBatch;

/**
 * An operator that gathers its input in tables for an engine. It takes both rows and column
 * batches, reads them ahead of its own output, and gives batches whenever their types allow.
 */
public interface EngineOperator {
  /** Such an operator gives rows instead if it has a type that a column batch cannot show. */
  static boolean givesBatches(SparkPlan operator) {
    return list(operator.output()).stream()
        .allMatch(column -> BatchVector.canShow(column.dataType()));
  }

  /** The rows of its batches, including the values that those hold only as bytes. */
  static RDD<InternalRow> rowsOf(SparkPlan operator, RDD<ColumnarBatch> batches) {
    List<DataType> types = list(operator.output()).stream().map(Attribute::dataType).toList();
    return new TaskRdd<ColumnarBatch, InternalRow>(
        batches,
        InternalRow.class,
        (index, input, context) -> Pull.flatMap(input, new OpaqueRows(types)::of));
  }
}
