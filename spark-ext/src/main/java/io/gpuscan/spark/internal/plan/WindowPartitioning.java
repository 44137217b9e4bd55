package io.gpuscan.spark.internal.plan;

import io.gpuscan.sql.internal.interop.JavaExpression;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.codegen.CodegenContext;
import org.apache.spark.sql.catalyst.expressions.codegen.ExprCode;
import org.apache.spark.sql.catalyst.plans.physical.ClusteredDistribution;
import org.apache.spark.sql.catalyst.plans.physical.Partitioning;
import org.apache.spark.sql.catalyst.plans.physical.RangeShuffleSpec;
import org.apache.spark.sql.catalyst.plans.physical.ShuffleSpec;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;

/**
 * A partitioning whose count is not yet known. It is an expression so that Spark renames its
 * columns in projections, caches and checkpoints.
 */
abstract class WindowPartitioning extends JavaExpression implements Partitioning {
  @Override
  public final int numPartitions() {
    return 0;
  }

  /** Says, as Spark's range partitioning does, that no other input can be shuffled to match it. */
  @Override
  public final ShuffleSpec createShuffleSpec(ClusteredDistribution distribution) {
    return new RangeShuffleSpec(numPartitions(), distribution);
  }

  @Override
  public final DataType dataType() {
    return DataTypes.IntegerType;
  }

  @Override
  public final boolean nullable() {
    return false;
  }

  @Override
  public final Object eval(InternalRow row) {
    throw new UnsupportedOperationException("A partitioning has no value.");
  }

  @Override
  public final ExprCode doGenCode(CodegenContext context, ExprCode result) {
    throw new UnsupportedOperationException("A partitioning has no code.");
  }
}
