package io.gpuscan.spark.internal.columns;

import static io.gpuscan.sql.internal.interop.Scala.list;

import io.gpuscan.spark.internal.plan.ProjectColumnsExec;
import io.gpuscan.sql.internal.interop.Trees;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.execution.vectorized.OnHeapColumnVector;

/**
 * Shows which projections miss the compiled loop, since they would still give the right answers.
 */
public final class ProjectionLoops {
  private ProjectionLoops() {}

  public static boolean compiles(ProjectColumnsExec projection) {
    List<Expression> values =
        list(projection.expressions()).stream()
            .filter(Alias.class::isInstance)
            .map(alias -> Trees.bind(((Alias) alias).child(), projection.child().output()))
            .toList();
    OnHeapColumnVector[] targets =
        values.stream()
            .map(value -> new OnHeapColumnVector(1, value.dataType()))
            .toArray(OnHeapColumnVector[]::new);
    return ProjectionLoop.compile(values, targets, 0).isPresent();
  }
}
