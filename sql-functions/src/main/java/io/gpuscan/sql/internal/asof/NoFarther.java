package io.gpuscan.sql.internal.asof;

import static io.gpuscan.sql.internal.interop.Scala.list;
import static io.gpuscan.sql.internal.interop.Scala.seq;

import io.gpuscan.sql.internal.interop.Code;
import io.gpuscan.sql.internal.interop.JavaExpression;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.List;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.codegen.CodegenContext;
import org.apache.spark.sql.catalyst.expressions.codegen.ExprCode;
import org.apache.spark.sql.catalyst.expressions.codegen.FalseLiteral$;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.Decimal;
import scala.collection.immutable.Seq;

/**
 * Whether one span of time is no longer than another. Its children are the start and the end of
 * each, and no end may lie before its start. Unlike Spark's subtraction it cannot overflow, and it
 * measures timestamps in elapsed time, whatever the clocks of the session's zone do.
 */
public final class NoFarther extends JavaExpression {
  private final Seq<Expression> times;

  public NoFarther(Seq<Expression> times) {
    this.times = times;
  }

  public static Expression of(
      Expression start, Expression end, Expression otherStart, Expression otherEnd) {
    return new NoFarther(seq(List.of(start, end, otherStart, otherEnd)));
  }

  /** A difference that wraps around is still right as an unsigned number. */
  public static boolean test(long start, long end, long otherStart, long otherEnd) {
    return Long.compareUnsigned(end - start, otherEnd - otherStart) <= 0;
  }

  public static boolean test(double start, double end, double otherStart, double otherEnd) {
    return Double.compare(length(start, end), length(otherStart, otherEnd)) <= 0;
  }

  public static boolean test(Decimal start, Decimal end, Decimal otherStart, Decimal otherEnd) {
    return length(start, end).compareTo(length(otherStart, otherEnd)) <= 0;
  }

  /** Equal times are no distance apart, even if they are infinite or NaN. */
  private static double length(double start, double end) {
    return start == end || Double.isNaN(start) ? 0 : end - start;
  }

  private static BigDecimal length(Decimal start, Decimal end) {
    return end.toJavaBigDecimal().subtract(start.toJavaBigDecimal());
  }

  /** It is false if any time is NULL. */
  @Override
  public Object eval(InternalRow row) {
    Object[] values = list(times).stream().map(time -> time.eval(row)).toArray();
    if (Arrays.asList(values).contains(null)) {
      return false;
    } else if (values[0] instanceof Decimal start) {
      return test(start, (Decimal) values[1], (Decimal) values[2], (Decimal) values[3]);
    }
    Number[] n = Arrays.copyOf(values, values.length, Number[].class);
    return n[0] instanceof Double || n[0] instanceof Float
        ? test(n[0].doubleValue(), n[1].doubleValue(), n[2].doubleValue(), n[3].doubleValue())
        : test(n[0].longValue(), n[1].longValue(), n[2].longValue(), n[3].longValue());
  }

  @Override
  public ExprCode doGenCode(CodegenContext context, ExprCode result) {
    List<ExprCode> inputs = list(times).stream().map(time -> time.genCode(context)).toList();
    Code code = new Code();
    inputs.forEach(input -> code.add(input.code(), "\n"));
    code.add("boolean ", result.value(), " = ");
    inputs.forEach(input -> code.add("!", input.isNull(), " && "));
    code.add(NoFarther.class.getName(), ".test(");
    for (int i = 0; i < inputs.size(); i++) {
      code.add(i == 0 ? "" : ", ", inputs.get(i).value());
    }
    code.add(");\n");
    return new ExprCode(code.block(), FalseLiteral$.MODULE$, result.value());
  }

  @Override
  public DataType dataType() {
    return DataTypes.BooleanType;
  }

  @Override
  public boolean nullable() {
    return false;
  }

  @Override
  public String prettyName() {
    return "no_farther";
  }

  @Override
  public Seq<Expression> children() {
    return times;
  }

  @Override
  public Expression withNewChildrenInternal(
      scala.collection.immutable.IndexedSeq<Expression> next) {
    return new NoFarther(next);
  }

  @Override
  public List<Object> elements() {
    return List.of(times);
  }
}
