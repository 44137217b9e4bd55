package io.gpuscan.sql.internal.shortcut;

import static io.gpuscan.sql.internal.interop.Scala.list;

import io.gpuscan.sql.internal.interop.Code;
import io.gpuscan.sql.internal.interop.JavaExpression;
import io.gpuscan.sql.internal.interop.Scala;
import io.gpuscan.sql.internal.interop.Trees;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.codegen.CodeGenerator;
import org.apache.spark.sql.catalyst.expressions.codegen.CodegenContext;
import org.apache.spark.sql.catalyst.expressions.codegen.ExprCode;
import org.apache.spark.sql.types.DataType;
import scala.collection.immutable.Seq;

/**
 * Stands for one of Spark's expressions, and computes its value in plain arithmetic where that is
 * certain to agree. Any other row goes to the expression itself, so the edges and the errors stay
 * those of the running Spark. The value is NULL if any operand is.
 *
 * <p>Generated code calls a subclass's public method {@code compute}, with the unboxed operands.
 */
public abstract class Shortcut extends JavaExpression {
  /** Spark's expression, in which each {@link BoundReference} is the operand at that position. */
  final Expression stock;

  final Seq<Expression> operands;

  Shortcut(Expression stock, Seq<Expression> operands) {
    this.stock = stock;
    this.operands = operands;
  }

  /** What {@code compute} gives, for operands that are boxed and not NULL. */
  abstract Object computeBoxed(Object[] values);

  /** Puts an expression in the form of {@link #stock}, with its first child as the only operand. */
  static Expression withFirstChildAsOperand(Expression expression) {
    List<Expression> children = new ArrayList<>(list(expression.children()));
    children.set(0, new BoundReference(0, children.get(0).dataType(), false));
    return expression.withNewChildren(Scala.seq(children));
  }

  final Object askSpark(Object... values) {
    return stock.eval(new GenericInternalRow(values));
  }

  @Override
  public final Object eval(InternalRow row) {
    Object[] values = new Object[operands.size()];
    for (int i = 0; i < values.length; i++) {
      values[i] = operands.apply(i).eval(row);
      if (values[i] == null) {
        return null;
      }
    }
    return computeBoxed(values);
  }

  @Override
  public final ExprCode doGenCode(CodegenContext context, ExprCode result) {
    String self = context.addReferenceObj("shortcut", this, getClass().getName());
    List<ExprCode> inputs = list(operands).stream().map(input -> input.genCode(context)).toList();
    Code code = new Code();
    code.add("boolean ", result.isNull(), " = true;\n", CodeGenerator.javaType(dataType()), " ");
    code.add(result.value(), " = ", CodeGenerator.defaultValue(dataType(), false), ";\n");
    inputs.forEach(input -> code.add(input.code(), "\nif (!", input.isNull(), ") {\n"));
    code.add(result.value(), " = ", self, ".compute(");
    for (int i = 0; i < inputs.size(); i++) {
      code.add(i == 0 ? "" : ", ", inputs.get(i).value());
    }
    code.add(");\n", result.isNull(), " = ");
    if (CodeGenerator.isPrimitiveType(dataType())) {
      code.add("false");
    } else {
      code.add(result.value(), " == null");
    }
    code.add(";\n", "}\n".repeat(inputs.size()));
    return new ExprCode(code.block(), result.isNull(), result.value());
  }

  @Override
  public final DataType dataType() {
    return stock.dataType();
  }

  @Override
  public final boolean nullable() {
    return stock.nullable() || list(operands).stream().anyMatch(Expression::nullable);
  }

  /** A plan shows the expression that Spark would have run. */
  @Override
  public final String toString() {
    return Trees.unbind(stock, list(operands)).toString();
  }

  @Override
  public final String sql() {
    return Trees.unbind(stock, list(operands)).sql();
  }

  @Override
  public final Seq<Expression> children() {
    return operands;
  }

  @Override
  public List<Object> elements() {
    return List.of(stock, operands);
  }
}
