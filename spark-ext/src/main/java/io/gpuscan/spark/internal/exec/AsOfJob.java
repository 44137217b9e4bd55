package io.gpuscan.spark.internal.exec;

import io.gpuscan.arrow.internal.function.Look;
import io.gpuscan.spark.internal.config.TaskConf;
import io.gpuscan.spark.internal.interop.Pull;
import io.gpuscan.spark.internal.resources.Metrics;
import io.gpuscan.spark.internal.resources.TaskGuard;
import io.gpuscan.spark.internal.resources.TaskScope;
import java.io.Serializable;
import java.util.Iterator;
import java.util.List;
import java.util.UUID;
import org.apache.spark.TaskContext;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.vectorized.ColumnarBatch;

/**
 * All that the tasks of a broadcast as-of join are told. They give the left columns, and then the
 * picked right columns for each look in turn.
 *
 * @param left the columns of the operator's input, and then any keys that are computed from them
 * @param leftOrder which of those are the keys, and last the time
 * @param picked the indices of right columns
 * @param outputs the types of the operator's columns
 * @param operator a name for it, under which its parent can free what it holds in a task
 */
public record AsOfJob(
    List<Expression> left,
    List<Integer> leftOrder,
    RightSide right,
    Broadcast<InternalRow[]> payloads,
    List<Look> looks,
    List<Integer> picked,
    List<DataType> outputs,
    TaskConf conf,
    Metrics metrics,
    UUID operator)
    implements Serializable {

  /** The input has rows or column batches. None is read until the first batch is wanted. */
  public Iterator<ColumnarBatch> join(Iterator<?> input, int partition, TaskContext context) {
    TaskGuard guard = TaskGuard.of(context, operator);
    Iterator<ColumnarBatch> batches =
        Pull.flatMap(
            List.of(context).iterator(),
            task ->
                new Pull<>(
                    new AsOfBatches(
                        this, new TaskScope(task, conf, metrics, operator), input, partition)));
    return guard.around(batches);
  }
}
