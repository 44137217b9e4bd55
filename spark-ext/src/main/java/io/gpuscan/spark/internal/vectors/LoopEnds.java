package io.gpuscan.spark.internal.vectors;

import static io.gpuscan.sql.internal.interop.Scala.list;
import static io.gpuscan.sql.internal.interop.Scala.seq;

import io.gpuscan.spark.internal.interop.JavaUnaryExec;
import io.gpuscan.sql.internal.interop.Code;
import io.gpuscan.sql.internal.interop.Scala;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.AttributeSet;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.codegen.CodeGenerator;
import org.apache.spark.sql.catalyst.expressions.codegen.CodegenContext;
import org.apache.spark.sql.catalyst.expressions.codegen.ExprCode;
import org.apache.spark.sql.catalyst.expressions.codegen.FalseLiteral$;
import org.apache.spark.sql.catalyst.expressions.codegen.JavaCode;
import org.apache.spark.sql.execution.CodegenSupport;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.vectorized.ColumnVector;
import scala.collection.immutable.Seq;

/**
 * Both ends of a {@link FusedLoop}. Below Spark's operators it generates the loop over a batch, and
 * above them the code that keeps each row that arrives. Spark generates the read of a column only
 * if something uses its value.
 */
final class LoopEnds extends JavaUnaryExec implements CodegenSupport {
  /**
   * The generated code for one column of a batch.
   *
   * @param then the code to run once the vector is in its variable
   * @param get the code that reads one value
   */
  private record Opening(int ordinal, String vector, String then, String get) {
    /** Resolving a column may download it from the GPU, so do that only if the loop reads it. */
    String code(String loop) {
      String column = "loopBatch.column(%s)".formatted(ordinal);
      String resolved = "%s.resolve(%s)".formatted(DeferredVector.class.getName(), column);
      return "%s = %s;\n%s".formatted(vector, loop.contains(get) ? resolved : column, then);
    }
  }

  private final LoopOutput output;
  private CodegenSupport parent;

  LoopEnds(SparkPlan input, LoopOutput output) {
    super(input);
    this.output = output;
  }

  @Override
  public String doProduce(CodegenContext context) {
    String row = context.freshName("row");
    List<Opening> openings = new ArrayList<>();
    List<ExprCode> values = new ArrayList<>();
    for (Attribute column : list(output())) {
      String vector =
          context.addMutableState(ColumnVector.class.getName(), "vector", name -> "", true, true);
      String get = CodeGenerator.getValueFromVector(vector, column.dataType(), row);
      String then = "";
      if (column.dataType() instanceof StringType) {
        String type = LoopStrings.class.getName();
        String strings =
            context.addMutableState(
                type, "strings", name -> "%s = new %s();".formatted(name, type), true, true);
        then = "%s.open(%s);\n".formatted(strings, vector);
        get = "%s.get(%s)".formatted(strings, row);
      }
      openings.add(new Opening(values.size(), vector, then, get));
      values.add(read(context, column, "%s.isNullAt(%s)".formatted(vector, row), get));
    }
    String body = consume(context, seq(values), null);
    String all = body + context.declareAddedFunctions();
    String vectors =
        openings.stream().map(column -> column.code(all)).collect(Collectors.joining());
    return """
          %s
          int loopEnd = loopBatch.numRows();
          int %s = loopFrom;
          for (; %2$s < loopEnd && !kept.isFull(); %2$s++) {
            loopRow = %2$s;
            %s
          }
          return %2$s;
          """
        .formatted(vectors, row, body);
  }

  private static ExprCode read(
      CodegenContext context, Attribute column, String missing, String get) {
    DataType type = column.dataType();
    String value = context.freshName("value");
    String isNull = context.freshName("isNull");
    String declared = CodeGenerator.javaType(type) + " " + value;

    Code code = new Code();
    code.add(
        column.nullable()
            ? "boolean %s = %s;\n%s = %1$s ? %s : (%s);"
                .formatted(isNull, missing, declared, CodeGenerator.defaultValue(type, false), get)
            : "%s = %s;".formatted(declared, get));
    return new ExprCode(
        code.block(),
        column.nullable() ? JavaCode.isNullVariable(isNull) : FalseLiteral$.MODULE$,
        JavaCode.variable(value, type));
  }

  @Override
  public AttributeSet usedInputs() {
    return AttributeSet.apply(Scala.<Expression>seq(List.of()));
  }

  /** Spark calls this with Scala 2.13. */
  public String doConsume(CodegenContext context, Seq<ExprCode> values, ExprCode row) {
    return keep(context, list(values));
  }

  /** Spark calls this with Scala 2.12. */
  public String doConsume(
      CodegenContext context, scala.collection.Seq<ExprCode> values, ExprCode row) {
    return keep(context, list(values));
  }

  private String keep(CodegenContext context, List<ExprCode> values) {
    String position = context.freshName("position");
    StringBuilder code =
        new StringBuilder("int %s = loopKept.keep(loopRow);\n".formatted(position));
    for (int i = 0, column = 0; i < values.size(); i++) {
      if (output.sources().get(i) == LoopOutput.COMPUTED) {
        code.append(write(values.get(i), column++, position));
      }
    }
    return code.toString();
  }

  private String write(ExprCode value, int column, String position) {
    DataType type = output.computed().get(column);
    String vector = "loopKept.computed(%s)".formatted(column);
    String javaType = CodeGenerator.javaType(type);
    String typed = "(%s) (%s)".formatted(javaType, value.value());
    String put =
        CodeGenerator.isPrimitiveType(javaType)
            ? CodeGenerator.setValue(vector, position, type, typed)
            : "loopKept.put(%s, %s, %s);".formatted(column, position, typed);
    return "%s\nif (%s) {\n%s.putNull(%s);\n} else {\n%s\n}\n"
        .formatted(value.code(), value.isNull(), vector, position, put);
  }

  @Override
  public CodegenSupport parent() {
    return parent;
  }

  @Override
  public void parent_$eq(CodegenSupport newParent) {
    parent = newParent;
  }

  @Override
  public Seq<Attribute> output() {
    return seq(child().output());
  }

  @Override
  public Seq<RDD<InternalRow>> inputRDDs() {
    throw new IllegalStateException(nodeName() + " only writes code.");
  }

  @Override
  public RDD<InternalRow> doExecute() {
    return inputRDDs().head();
  }

  @Override
  public SparkPlan withNewChildInternal(SparkPlan child) {
    return new LoopEnds(child, output);
  }

  @Override
  public List<Object> elements() {
    return List.of(child(), output);
  }
}
