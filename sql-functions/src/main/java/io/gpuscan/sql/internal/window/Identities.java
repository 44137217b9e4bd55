package io.gpuscan.sql.internal.window;

import static io.gpuscan.sql.internal.interop.Scala.seq;

import io.gpuscan.sql.internal.interop.Scala;
import io.gpuscan.sql.internal.interop.Trees;
import io.gpuscan.sql.internal.shim.NewTypes;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.ArrayTransform;
import org.apache.spark.sql.catalyst.expressions.CreateNamedStruct;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GetStructField;
import org.apache.spark.sql.catalyst.expressions.If;
import org.apache.spark.sql.catalyst.expressions.IsNull;
import org.apache.spark.sql.catalyst.expressions.LambdaFunction;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.NamedLambdaVariable;
import org.apache.spark.sql.catalyst.optimizer.NormalizeNaNAndZero;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DoubleType;
import org.apache.spark.sql.types.FloatType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructType;

/** Rewrites values so that those which are equal in SQL have the same bytes. */
public final class Identities {
  private Identities() {}

  /** Whether equal values of this type already have the same bytes, and so need no rewriting. */
  public static boolean areBytes(DataType type) {
    if (type instanceof StructType struct) {
      return Stream.of(struct.fields()).allMatch(field -> areBytes(field.dataType()));
    } else if (type instanceof ArrayType array) {
      return areBytes(array.elementType());
    } else if (type instanceof StringType text) {
      return NewTypes.sortsByBytes(text);
    }
    return !(type instanceof DoubleType || type instanceof FloatType);
  }

  /** The value, rewritten so that equal values have the same bytes. NULL stays NULL. */
  public static Expression of(Expression value) {
    DataType type = value.dataType();
    if (areBytes(type)) {
      return value;
    } else if (type instanceof StructType struct) {
      return struct(
          value,
          IntStream.range(0, struct.length())
              .mapToObj(field -> of(new GetStructField(value, field, Scala.none())))
              .toList());
    } else if (type instanceof ArrayType array) {
      NamedLambdaVariable element =
          new NamedLambdaVariable(
              "element",
              array.elementType(),
              array.containsNull(),
              NamedExpression.newExprId(),
              new AtomicReference<>());
      return new ArrayTransform(
          value,
          new LambdaFunction(of(element), Scala.<NamedExpression>seq(List.of(element)), false));
    }
    return type instanceof StringType
        ? NewTypes.collationKey(value)
        : new NormalizeNaNAndZero(value);
  }

  /** As {@link #of}, wrapped in a struct of one field. NULL stays NULL. */
  static Expression inStruct(Expression value) {
    return struct(value, List.of(of(value)));
  }

  private static Expression struct(Expression value, List<Expression> fields) {
    List<Expression> named = new ArrayList<>();
    for (Expression field : fields) {
      named.add(Trees.literal("f" + named.size()));
      named.add(field);
    }
    Expression struct = new CreateNamedStruct(seq(named));
    return new If(new IsNull(value), new Literal(null, struct.dataType()), struct);
  }
}
