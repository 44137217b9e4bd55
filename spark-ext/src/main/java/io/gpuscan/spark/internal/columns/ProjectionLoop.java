package io.gpuscan.spark.internal.columns;

import static io.gpuscan.sql.internal.interop.Scala.seq;

import io.gpuscan.sql.internal.interop.Scala;
import io.gpuscan.sql.internal.interop.Trees;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.codegen.CodeAndComment;
import org.apache.spark.sql.catalyst.expressions.codegen.CodeGenerator;
import org.apache.spark.sql.catalyst.expressions.codegen.CodegenContext;
import org.apache.spark.sql.catalyst.expressions.codegen.CodegenFallback;
import org.apache.spark.sql.catalyst.expressions.codegen.ExprCode;
import org.apache.spark.sql.catalyst.expressions.codegen.GeneratedClass;
import org.apache.spark.sql.catalyst.expressions.codegen.JavaCode;
import org.apache.spark.sql.execution.vectorized.OnHeapColumnVector;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Compiles Spark's code for some expressions into one loop over a batch's vectors, with no row
 * between them. The expressions are bound to the batch, and their values are primitive.
 */
final class ProjectionLoop {
  private static final Logger LOG = LoggerFactory.getLogger(ProjectionLoop.class);

  /** The loop is one method, and a JVM does not compile a long one. */
  private static final int MAX_NODES = 40;

  private static final String SOURCE =
      """
      public Object generate(Object[] references) {
        return new ProjectionLoop(references);
      }

      class ProjectionLoop implements java.util.function.Consumer {
        private Object[] references;
        private int partitionIndex;
        %s

        public ProjectionLoop(Object[] references) {
          this.references = references;
          partitionIndex = %s.intValue();
          %s
          %s
        }

        public void accept(Object loopInput) {
          %s loopBatch = (%<s) loopInput;
          %s
          int loopRows = loopBatch.numRows();
          for (int loopRow = 0; loopRow < loopRows; loopRow++) {
            %s
          }
        }

        %s
      }
      """;

  private final CodegenContext context = new CodegenContext();
  private final StringBuilder vectors = new StringBuilder();
  private final StringBuilder body = new StringBuilder();

  private ProjectionLoop() {}

  /** False too where a part occurs twice, which Spark's own projection would compute only once. */
  private static boolean suits(List<Expression> values) {
    List<Expression> nodes = values.stream().flatMap(Trees::all).toList();
    List<Expression> calls = nodes.stream().filter(node -> !node.children().isEmpty()).toList();
    return SQLConf.get().wholeStageEnabled()
        && nodes.size() <= MAX_NODES
        && nodes.stream().noneMatch(CodegenFallback.class::isInstance)
        && calls.stream().map(Expression::canonicalized).distinct().count() == calls.size();
  }

  /**
   * The loop writes each expression to its target, which must be reset and have room. Empty if the
   * expressions do not suit one.
   */
  @SuppressWarnings("unchecked")
  static Optional<Consumer<ColumnarBatch>> compile(
      List<Expression> values, OnHeapColumnVector[] targets, int partition) {
    if (!suits(values)) {
      return Optional.empty();
    }
    try {
      ProjectionLoop loop = new ProjectionLoop();
      loop.read(values);
      for (int i = 0; i < targets.length; i++) {
        loop.write(values.get(i), targets[i]);
      }
      return Optional.of((Consumer<ColumnarBatch>) loop.instantiate(partition));
    } catch (Exception | LinkageError failure) {
      // Spark too goes on without its generated code where that does not compile.
      LOG.warn("Computing {} row by row, as their loop did not compile.", values, failure);
      return Optional.empty();
    }
  }

  private void read(List<Expression> values) {
    List<ExprCode> inputs = new ArrayList<>();
    for (Expression node : values.stream().flatMap(Trees::all).toList()) {
      if (node instanceof BoundReference field) {
        inputs.addAll(Collections.nCopies(Math.max(0, field.ordinal() + 1 - inputs.size()), null));
        if (inputs.get(field.ordinal()) == null) {
          inputs.set(field.ordinal(), read(field.ordinal(), field.dataType()));
        }
      }
    }
    context.INPUT_ROW_$eq(null);
    context.currentVars_$eq(seq(Scala.toScala(inputs.iterator()).toList()));
  }

  private ExprCode read(int ordinal, DataType type) {
    String vector = context.freshName("source");
    String isNull = context.freshName("isNull");
    String value = context.freshName("value");
    vectors.append(
        "%s %s = loopBatch.column(%s);\n".formatted(ColumnVector.class.getName(), vector, ordinal));
    body.append(
        "boolean %s = %s.isNullAt(loopRow);\n%s %s = %1$s ? %s : %s;\n"
            .formatted(
                isNull,
                vector,
                CodeGenerator.javaType(type),
                value,
                CodeGenerator.defaultValue(type, true),
                CodeGenerator.getValueFromVector(vector, type, "loopRow")));
    return ExprCode.apply(JavaCode.isNullVariable(isNull), JavaCode.variable(value, type));
  }

  private void write(Expression value, OnHeapColumnVector target) {
    String type = OnHeapColumnVector.class.getName();
    String vector = context.freshName("target");
    vectors.append(
        "%s %s = %s;\n".formatted(type, vector, context.addReferenceObj("target", target, type)));
    ExprCode result = value.genCode(context);
    body.append(
        "%s\nif (%s) {\n%s.putNull(loopRow);\n} else {\n%s\n}\n"
            .formatted(
                result.code(),
                result.isNull(),
                vector,
                CodeGenerator.setValue(
                    vector, "loopRow", value.dataType(), result.value().toString())));
  }

  /** The partition is not in the text, so that all tasks share one compiled class. */
  private Object instantiate(int partition) {
    String index = context.addReferenceObj("partition", partition, Integer.class.getName());
    String source =
        SOURCE.formatted(
            context.declareMutableStates(),
            index,
            context.initMutableStates(),
            context.initPartition(),
            ColumnarBatch.class.getName(),
            vectors,
            body,
            context.declareAddedFunctions() + context.emitExtraCode());
    GeneratedClass compiled =
        CodeGenerator.compile(new CodeAndComment(source, context.getPlaceHolderToComments()))._1();
    List<Object> references = new ArrayList<>();
    Scala.toJava(context.references().iterator()).forEachRemaining(references::add);
    return compiled.generate(references.toArray());
  }
}
