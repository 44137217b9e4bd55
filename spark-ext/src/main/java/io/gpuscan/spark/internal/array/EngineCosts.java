package io.gpuscan.spark.internal.array;

import io.gpuscan.arrow.ScanOperator;
import io.gpuscan.sql.internal.array.ArrayOperation;
import io.gpuscan.sql.internal.array.ArrayScan;
import io.gpuscan.sql.internal.array.TriangularSolve;
import java.util.Arrays;
import java.util.List;

/**
 * Whether a batch is clearly faster on the GPU, when every core runs a task and all share one link
 * to the device. The weights are estimates, and {@code docs/array-performance.md} has the engines'
 * times on both sides of each threshold.
 */
final class EngineCosts {
  private static final double BATCH_NANOS = 500_000;
  private static final double COPY_NANOS_PER_BYTE = 0.5;
  private static final double LOG_SUM_EXP_NANOS = 30;
  private static final double SOLVE_NANOS_PER_FACTOR = 5;
  private static final double SOLVE_NANOS_PER_PRODUCT = 0.1;

  private EngineCosts() {}

  /** Only arithmetic counts: the CPU moves or adds an element in about the time of its copies. */
  static boolean favourGpu(Program program, List<RowWork> rows) {
    double saved = -BATCH_NANOS;
    for (int i = 0; i < program.steps().size(); i++) {
      Step step = program.steps().get(i);
      double elements =
          Arrays.stream(RowWork.joinedShape(rows, i)).asDoubleStream().reduce(1, (a, b) -> a * b);
      if (step instanceof Step.Input || step == program.result()) {
        saved -= COPY_NANOS_PER_BYTE * elements * Block.typeOf(step.kind()).bytes();
      }
      if (step instanceof Step.Apply apply) {
        saved += cpuNanos(apply.operation(), rows.get(0).shapes()[i], rows.size(), elements);
      }
    }
    return saved > 0;
  }

  private static double cpuNanos(ArrayOperation operation, int[] shape, int rows, double elements) {
    if (operation instanceof TriangularSolve) {
      double perColumn = (shape[0] - 1) / 2.0;
      return perColumn
          * (SOLVE_NANOS_PER_FACTOR * rows * shape[0] + SOLVE_NANOS_PER_PRODUCT * elements);
    }
    return operation instanceof ArrayScan scan && scan.operator() == ScanOperator.LOG_SUM_EXP
        ? LOG_SUM_EXP_NANOS * elements
        : 0;
  }
}
