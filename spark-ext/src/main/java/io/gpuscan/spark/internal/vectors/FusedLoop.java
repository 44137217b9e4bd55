package io.gpuscan.spark.internal.vectors;

import io.gpuscan.sql.internal.interop.Scala;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.codegen.ByteCodeStats;
import org.apache.spark.sql.catalyst.expressions.codegen.CodeAndComment;
import org.apache.spark.sql.catalyst.expressions.codegen.CodeGenerator;
import org.apache.spark.sql.catalyst.expressions.codegen.CodegenContext;
import org.apache.spark.sql.catalyst.expressions.codegen.GeneratedClass;
import org.apache.spark.sql.execution.CodegenSupport;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.metric.SQLMetric;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import scala.Tuple2;

/**
 * A run of filters and projections as one loop over a batch. Spark's own operators write the body,
 * just as for a whole stage. So the running version of Spark decides the order of the conditions,
 * which parts are shared, and which are put off until a row has passed.
 *
 * <p>The loop reads only the columns that the expressions use. Other columns pass on as views of
 * the kept rows ({@link SelectedVector}), and are copied once, into the window's table. Where Spark
 * would not generate fused code, as with over 100 columns, {@link RowByRow} is used instead.
 */
public final class FusedLoop implements Serializable {
  private static final Logger LOG = LoggerFactory.getLogger(FusedLoop.class);

  private static final String SOURCE =
      """
      public Object generate(Object[] references) {
        return new FusedLoop(references);
      }

      final class FusedLoop implements %s {
        private Object[] references;
        private int partitionIndex;
        private %s loopKept;
        private int loopRow;
        %s

        public FusedLoop(Object[] references) {
          this.references = references;
          partitionIndex = ((Integer) references[references.length - 1]).intValue();
          %s
          %s
        }

        public int run(%s loopBatch, int loopFrom, %2$s kept) throws java.io.IOException {
          loopKept = kept;
          %s
        }

        %s
      }
      """;

  private final CodeAndComment code;
  private final List<Object> references = new ArrayList<>();
  private final int maxMethodBytes;

  /**
   * Generates the code, on the driver.
   *
   * @param operators puts Spark's filters and projections on top of a stand-in for the input
   */
  public FusedLoop(SparkPlan input, UnaryOperator<SparkPlan> operators, LoopOutput output) {
    CodegenContext context = new CodegenContext();
    LoopEnds ends = new LoopEnds(input, output);
    String loop = ((CodegenSupport) operators.apply(ends)).produce(context, ends);
    String source =
        SOURCE.formatted(
            RowLoop.class.getName(),
            KeptRows.class.getName(),
            context.declareMutableStates(),
            context.initMutableStates(),
            context.initPartition(),
            ColumnarBatch.class.getName(),
            loop,
            context.emitExtraCode() + context.declareAddedFunctions());
    code = new CodeAndComment(source, context.getPlaceHolderToComments());
    Scala.toJava(context.references().iterator()).forEachRemaining(references::add);
    maxMethodBytes = input.conf().hugeMethodLimit();
  }

  /**
   * Empty where Spark too would give up its whole-stage code: if it does not compile, or is over
   * the limit for a method. The partition is not in the text, so that all tasks share one class.
   */
  public Optional<RowLoop> open(int partition) {
    Tuple2<GeneratedClass, ByteCodeStats> compiled;
    try {
      compiled = CodeGenerator.compile(code);
    } catch (Exception | LinkageError failure) {
      if (!SQLConf.get().codegenFallback()) {
        throw failure;
      }
      LOG.warn("Filtering and projecting row by row, as the loop did not compile.", failure);
      return Optional.empty();
    }
    Object[] arguments = Stream.concat(references.stream(), Stream.of(partition)).toArray();
    return compiled._2().maxMethodCodeSize() > maxMethodBytes
        ? Optional.empty()
        : Optional.of((RowLoop) compiled._1().generate(arguments));
  }

  /**
   * Makes the loop count into another metric. The operators that generated it are not in the plan,
   * so their own metrics would never be shown.
   */
  public void redirect(SQLMetric from, SQLMetric to) {
    references.replaceAll(reference -> reference == from ? to : reference);
  }
}
