package io.gpuscan.sql.internal.window;

import io.gpuscan.arrow.internal.monoid.MonoidSpec;
import io.gpuscan.arrow.internal.monoid.MonoidType;
import io.gpuscan.sql.internal.catalog.Call;
import io.gpuscan.sql.internal.catalog.SqlFunction;
import io.gpuscan.sql.internal.catalog.SqlFunction.Parameter;
import io.gpuscan.sql.internal.interop.Trees;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.RowOrdering;
import org.apache.spark.sql.catalyst.expressions.aggregate.DeclarativeAggregate;
import org.apache.spark.sql.catalyst.expressions.aggregate.Last;
import org.apache.spark.sql.catalyst.expressions.aggregate.Max;
import org.apache.spark.sql.catalyst.expressions.aggregate.Min;
import org.apache.spark.sql.catalyst.expressions.aggregate.Product;
import org.apache.spark.sql.catalyst.expressions.aggregate.Sum;
import org.apache.spark.sql.types.AnsiIntervalType;
import org.apache.spark.sql.types.BooleanType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.NumericType;

/** The window functions: their manual entries, and their checks of argument types. */
public final class WindowFunctions {
  private static final Parameter NUMBER = Parameter.required("x", "a number; NULL is skipped");
  private static final Parameter ORDERABLE =
      Parameter.required("x", "a value of any type that has an order; NULL is skipped");

  private WindowFunctions() {}

  public static List<SqlFunction> all() {
    return Stream.of(
            running(),
            List.of(ClampedSum.function(), ResettingTotal.function(), VaryingLag.function()),
            WeightedFunctions.all(),
            HolisticCall.functions())
        .flatMap(List::stream)
        .toList();
  }

  private static List<SqlFunction> running() {
    return List.of(
        function(
            "gpu_cumsum",
            List.of(Parameter.required("x", "a number, or a boolean as 0 or 1; NULL is skipped")),
            "The running total, as sum gives it.",
            new Example("x", "(1, 3), (2, NULL), (3, 4)", "3", "3", "7"),
            call -> builtin(call, new Sum(summand(call)))),
        function(
            "gpu_cumprod",
            List.of(Parameter.required("x", "a number or a boolean; NULL is skipped")),
            "The running product, as a DOUBLE. For booleans, whether all so far are true.",
            new Example("x", "(1, 2), (2, -3), (3, 5)", "2.0", "-6.0", "-30.0"),
            WindowFunctions::product),
        function(
            "gpu_cummax",
            List.of(ORDERABLE),
            "The running maximum, as max gives it. NaN is the largest value.",
            new Example("x", "(1, 3), (2, 1), (3, 4)", "3", "3", "4"),
            call -> builtin(call, new Max(orderable(call)))),
        function(
            "gpu_cummin",
            List.of(ORDERABLE),
            "The running minimum, as min gives it. NaN is the largest value.",
            new Example("x", "(1, 3), (2, 1), (3, 4)", "3", "1", "1"),
            call -> builtin(call, new Min(orderable(call)))),
        function(
            "gpu_logcumsumexp",
            List.of(NUMBER),
            "The logarithm of the running sum of exp(x), with no overflow or underflow.",
            new Example("x", "(1, -1000), (2, 1000), (3, 0)", "-1000.0", "1000.0", "1000.0"),
            call -> monoid(call, MonoidSpec.of(MonoidType.LOG_SUM_EXP), call.real("x"))),
        function(
            "gpu_linear_recurrence",
            List.of(
                Parameter.required("a", "the factor on the previous result"),
                Parameter.required("b", "the term to add")),
            "Each result is a * previous result + b, and the first is b. A row with a NULL is skipped.",
            new Example("0.5, x", "(1, 8), (2, 2), (3, 1)", "8.0", "6.0", "4.0"),
            call ->
                monoid(call, MonoidSpec.of(MonoidType.RECURRENCE), call.real("a"), call.real("b"))),
        function(
            "gpu_ffill",
            List.of(Parameter.required("x", "a value of any type")),
            "The latest value that is not NULL, as last(x) IGNORE NULLS gives it.",
            new Example("x", "(1, 'a'), (2, NULL), (3, 'b')", "a", "a", "b"),
            call -> builtin(call, new Last(call.argument("x"), true))));
  }

  private static SqlFunction function(
      String name,
      List<Parameter> parameters,
      String summary,
      Example example,
      Function<Call, Expression> builder) {
    return example.of(name, parameters, summary, builder);
  }

  private static Expression builtin(Call call, DeclarativeAggregate aggregate) {
    return new BuiltinAggregate(call.name(), aggregate);
  }

  private static Expression monoid(Call call, MonoidSpec operation, Expression... children) {
    List<Integer> all = IntStream.range(0, children.length).boxed().toList();
    return MonoidAggregate.of(
        call.name(),
        new MonoidAggregate.Fold(operation, all, DataTypes.DoubleType),
        List.of(children));
  }

  private static Expression product(Call call) {
    Expression x = call.argument("x");
    boolean logical = x.dataType() instanceof BooleanType;
    return builtin(call, logical ? new Min(x) : new Product(call.real("x")));
  }

  private static Expression summand(Call call) {
    Expression x = call.argument("x");
    if (x.dataType() instanceof BooleanType) {
      return Trees.cast(x, DataTypes.ByteType);
    }
    boolean summable =
        x.dataType() instanceof NumericType || x.dataType() instanceof AnsiIntervalType;
    return summable ? x : call.real("x");
  }

  private static Expression orderable(Call call) {
    Expression x = call.argument("x");
    if (!RowOrdering.isOrderable(x.dataType())) {
      throw call.badType("x", "of a type that has an order");
    }
    return x;
  }
}
