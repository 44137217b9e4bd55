package io.gpuscan.spark.internal.plan;

import static io.gpuscan.sql.internal.interop.Scala.list;
import static io.gpuscan.sql.internal.interop.Scala.seq;

import io.gpuscan.spark.internal.interop.JavaUnaryExec;
import io.gpuscan.spark.internal.interop.Pull;
import io.gpuscan.spark.internal.interop.TaskRdd;
import io.gpuscan.spark.internal.resources.Metric;
import io.gpuscan.spark.internal.vectors.Encoding;
import io.gpuscan.spark.internal.vectors.FusedLoop;
import io.gpuscan.spark.internal.vectors.LoopOutput;
import io.gpuscan.sql.internal.interop.Scala;
import io.gpuscan.sql.internal.interop.Trees;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.AttributeSet;
import org.apache.spark.sql.catalyst.expressions.ExprId;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.expressions.codegen.CodegenFallback;
import org.apache.spark.sql.catalyst.plans.physical.Partitioning;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.WholeStageCodegenExec;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import scala.collection.immutable.Seq;

/**
 * A filter or a projection that keeps batches as batches. The top one of a run does the work of
 * them all, in one loop over only the columns that they read. Spark fuses its own operators
 * likewise, and that decides which rows an expression sees, and so which errors it raises.
 */
public abstract class ColumnsExec extends JavaUnaryExec {
  /** What a task does to its batches. */
  interface Work extends Serializable {
    Iterator<ColumnarBatch> on(Iterator<ColumnarBatch> batches, int partition);
  }

  private final boolean fused;

  ColumnsExec(boolean fused, SparkPlan child) {
    super(child);
    this.fused = fused;
  }

  /** Whether Spark would compile this operator of its own into a whole stage's generated code. */
  static boolean wouldFuse(SparkPlan stock) {
    SQLConf conf = stock.conf();
    return conf.wholeStageEnabled()
        && !conf.getConfString(SQLConf.CODEGEN_FACTORY_MODE().key()).equalsIgnoreCase("NO_CODEGEN")
        && parts(stock)
            .noneMatch(part -> part instanceof CodegenFallback && !part.children().isEmpty())
        && Stream.of(stock, stock.children().head())
            .noneMatch(plan -> WholeStageCodegenExec.isTooManyFields(conf, plan.schema()));
  }

  private static Stream<Expression> parts(SparkPlan stock) {
    return list(stock.expressions()).stream().flatMap(Trees::all);
  }

  /**
   * Whether we can evaluate these expressions on batches. A fused loop reads any type, but the row
   * view that Spark gives of a batch cannot read every nested value.
   */
  static boolean canEvaluate(List<Expression> values, boolean fused) {
    return fused
        || values.stream()
            .flatMap(value -> list(value.references().toSeq()).stream())
            .noneMatch(column -> Encoding.of(column.dataType()) == Encoding.OPAQUE);
  }

  /**
   * Whether it runs in a generated loop. If not, it evaluates its expressions alone and row by row,
   * as Spark would.
   */
  public final boolean isFused() {
    return fused;
  }

  /** Spark's operator for the same job, on a given input. */
  abstract SparkPlan stock(SparkPlan input);

  /** What each column is made of: a column of the child, or an expression of them. */
  abstract List<? extends Expression> sources();

  /** The work of this operator alone, evaluated row by row and not fused with its neighbours. */
  abstract Work alone();

  /**
   * A copy for a preview, which gives at least the wanted columns and has metrics of its own.
   *
   * @param input builds the copy's child, given the columns that the copy reads
   */
  abstract ColumnsExec narrowed(AttributeSet wanted, Function<AttributeSet, SparkPlan> input);

  @Override
  public final Seq<Attribute> output() {
    return seq(stock(child()).output());
  }

  @Override
  public final Partitioning outputPartitioning() {
    return stock(child()).outputPartitioning();
  }

  @Override
  public final Seq<SortOrder> outputOrdering() {
    return seq(stock(child()).outputOrdering());
  }

  @Override
  public final boolean supportsColumnar() {
    return true;
  }

  @Override
  public final RDD<ColumnarBatch> doExecuteColumnar() {
    List<ColumnsExec> run = new ArrayList<>(List.of(this));
    while (fused && run.get(0).child() instanceof ColumnsExec below && below.fused) {
      run.add(0, below);
    }
    Work work = fused ? together(run) : alone();
    return new TaskRdd<ColumnarBatch, ColumnarBatch>(
        run.get(0).child().executeColumnar(),
        ColumnarBatch.class,
        (partition, batches, context) -> work.on(batches, partition));
  }

  /** The work of a run of fused operators, as one loop. The list has the lowest operator first. */
  private Work together(List<ColumnsExec> run) {
    LoopOutput output = outputOf(run);
    if (run.stream()
        .allMatch(step -> step instanceof ProjectColumnsExec project && project.onlyPicks())) {
      return (batches, partition) -> Pull.map(batches, output::pick);
    }
    List<SparkPlan> stocks = new ArrayList<>();
    UnaryOperator<SparkPlan> operators =
        input -> {
          SparkPlan plan = input;
          for (ColumnsExec step : run) {
            plan = step.stock(plan);
            stocks.add(plan);
          }
          return plan;
        };
    // Spark's operators take the session that is active when they are made, so make ours active.
    FusedLoop fusedLoop =
        session().withActive(() -> new FusedLoop(run.get(0).child(), operators, output));
    for (int i = 0; i < run.size(); i++) {
      if (run.get(i) instanceof FilterColumnsExec filter) {
        fusedLoop.redirect(stocks.get(i).longMetric(Metric.OUTPUT_ROWS.key()), filter.passedRows());
      }
    }
    List<Work> steps = run.stream().map(ColumnsExec::alone).toList();
    return (batches, partition) ->
        fusedLoop
            .open(partition)
            .map(loop -> output.of(batches, loop))
            .orElseGet(() -> inTurn(steps, batches, partition));
  }

  private static Iterator<ColumnarBatch> inTurn(
      List<Work> steps, Iterator<ColumnarBatch> input, int partition) {
    Iterator<ColumnarBatch> batches = input;
    for (Work step : steps) {
      batches = step.on(batches, partition);
    }
    return batches;
  }

  /**
   * Works out which output columns of a run are just columns of its input, and which the run
   * computes.
   */
  static LoopOutput outputOf(List<ColumnsExec> run) {
    List<Attribute> columns = list(run.get(0).child().output());
    List<Integer> sources = IntStream.range(0, columns.size()).boxed().toList();
    for (ColumnsExec step : run) {
      List<ExprId> ids = columns.stream().map(Attribute::exprId).toList();
      List<Integer> below = sources;
      sources =
          step.sources().stream()
              .map(
                  source ->
                      source instanceof Attribute column
                          ? below.get(ids.indexOf(column.exprId()))
                          : LoopOutput.COMPUTED)
              .toList();
      columns = list(step.output());
    }
    List<DataType> computed = new ArrayList<>();
    for (int i = 0; i < columns.size(); i++) {
      if (sources.get(i) == LoopOutput.COMPUTED) {
        computed.add(columns.get(i).dataType());
      }
    }
    return new LoopOutput(sources, computed);
  }

  @Override
  public final RDD<InternalRow> doExecute() {
    throw new IllegalStateException(nodeName() + " gives only column batches.");
  }

  @Override
  public final scala.collection.Iterator<Object> stringArgs() {
    Object work = elements().get(0);
    return Scala.<Object>seq(fused ? List.of(work) : List.of(work, "row by row")).iterator();
  }
}
