package io.gpuscan.spark.internal.exec;

import io.gpuscan.arrow.internal.column.Column;
import io.gpuscan.arrow.internal.function.Aggregate;
import io.gpuscan.arrow.internal.function.Evaluated;
import io.gpuscan.arrow.internal.function.WindowSpec;
import io.gpuscan.spark.internal.vectors.Encoding;
import io.gpuscan.spark.internal.vectors.Int128s;
import io.gpuscan.sql.internal.interop.Errors;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Optional;
import org.apache.spark.sql.catalyst.expressions.Add;
import org.apache.spark.sql.catalyst.expressions.CheckOverflowInSum;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.util.MathUtils;
import org.apache.spark.sql.types.AnsiIntervalType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.IntegerType;
import org.apache.spark.sql.types.IntegralType;
import org.apache.spark.sql.types.LongType;

/**
 * Raises the error of a window's failed row. The overflow of a plain sum goes through Spark's own
 * arithmetic, so that the error is its version's.
 */
final class Overflows {
  private Overflows() {}

  static void raise(WindowJob job, Evaluated evaluated, Evaluated.Failure failure) {
    WindowSpec spec = job.spec();
    if (failure.function().isEmpty()) {
      raise(job.columns().get(spec.keys().order().get(0).column()).dataType());
    }
    int index = spec.firstOutput(failure.function().getAsInt());
    WindowJob.OutputColumn output =
        job.outputs().stream().filter(column -> column.index() == index).findFirst().orElseThrow();
    Column totals = evaluated.outputs().get(index).source();
    if (spec.functions().get(failure.function().getAsInt()) instanceof Aggregate aggregate) {
      Optional<RuntimeException> refusal =
          aggregate.monoid().monoid().refusal(output.name(), totals.bits(failure.row()));
      if (refusal.isPresent()) {
        throw Errors.withCondition(refusal.get());
      }
    }
    DataType type = output.type();
    if (type instanceof DecimalType decimal) {
      BigInteger total =
          Int128s.toBigInteger(totals.bits(failure.row()), totals.highBits(failure.row()));
      Literal value = new Literal(Decimal.apply(new BigDecimal(total, decimal.scale())), decimal);
      new CheckOverflowInSum(value, decimal, false, null).eval(null);
    }
    raise(type);
  }

  private static void raise(DataType type) {
    if (type instanceof IntegerType) {
      MathUtils.addExact(Integer.MAX_VALUE, 1, null);
    } else if (type instanceof LongType) {
      MathUtils.addExact(Long.MAX_VALUE, 1L, null);
    } else if (type instanceof IntegralType || type instanceof AnsiIntervalType) {
      Object largest =
          switch (Encoding.of(type)) {
            case BYTE -> (Object) Byte.MAX_VALUE;
            case SHORT -> (Object) Short.MAX_VALUE;
            case INT -> (Object) Integer.MAX_VALUE;
            default -> (Object) Long.MAX_VALUE;
          };
      new Add(new Literal(largest, type), new Literal(largest, type)).eval(null);
    }
    throw new ArithmeticException("A window overflowed " + type.sql() + ".");
  }
}
