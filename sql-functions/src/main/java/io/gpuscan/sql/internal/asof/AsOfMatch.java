package io.gpuscan.sql.internal.asof;

import static io.gpuscan.sql.internal.interop.Scala.seq;

import io.gpuscan.sql.internal.catalog.Call;
import io.gpuscan.sql.internal.catalog.SqlFunction;
import io.gpuscan.sql.internal.catalog.SqlFunction.Parameter;
import io.gpuscan.sql.internal.interop.Errors;
import io.gpuscan.sql.internal.interop.JavaExpression;
import io.gpuscan.sql.internal.interop.Trees;
import java.math.BigDecimal;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.If;
import org.apache.spark.sql.catalyst.expressions.LessThanOrEqual;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.codegen.CodegenContext;
import org.apache.spark.sql.catalyst.expressions.codegen.ExprCode;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.types.StringType;
import scala.collection.immutable.Seq;

/**
 * The part of a join's condition that makes it an as-of join:
 *
 * <pre>SELECT * FROM trades t LEFT JOIN quotes q ON t.symbol = q.symbol AND gpu_asof(t.at, q.at)
 * </pre>
 *
 * <p>It is never evaluated, since the join is replaced before the optimiser sees it. Being a plain
 * join until then gives it Spark's name resolution, self-joins and Spark Connect.
 */
public final class AsOfMatch extends JavaExpression {
  public static final String NAME = "gpu_asof";

  public static final SqlFunction FUNCTION =
      new SqlFunction(
          NAME,
          List.of(
              Parameter.required(
                  "left_time", "a number, date or timestamp from the join's left side"),
              Parameter.required("right_time", "a time of the same kind, from the right side"),
              Parameter.optional(
                  "direction", "'backward' (the default), 'forward' or 'nearest'", "backward"),
              Parameter.omissible(
                  "tolerance", "the greatest distance, as a constant number or interval"),
              Parameter.optional(
                  "allow_exact_matches", "if true (the default), equal times match", true)),
          "Matches each left row with only the right row that is closest in time. Use it in the ON clause of a left or inner join.",
          "predicate_funcs",
          "SELECT l.t, r.t FROM VALUES (5) l(t) LEFT JOIN VALUES (1), (4), (6) r(t) ON gpu_asof(l.t, r.t)",
          List.of("5\t4"),
          AsOfMatch::bind);

  private final Expression leftTime;
  private final Expression rightTime;
  private final Direction direction;
  private final boolean exact;
  private final Literal tolerance;

  /** The tolerance is in the units in which the times are stored, and NULL if there is none. */
  public AsOfMatch(
      Expression leftTime,
      Expression rightTime,
      Direction direction,
      boolean exact,
      Literal tolerance) {
    this.leftTime = leftTime;
    this.rightTime = rightTime;
    this.direction = direction;
    this.exact = exact;
    this.tolerance = tolerance;
  }

  private static Expression bind(Call call) {
    DataType type = Times.commonType(call);
    return new AsOfMatch(
        Trees.cast(call.argument("left_time"), type),
        Trees.cast(call.argument("right_time"), type),
        direction(call),
        call.flag("allow_exact_matches"),
        call.has("tolerance") ? Times.tolerance(call, type) : Trees.literal(null));
  }

  private static Direction direction(Call call) {
    String expected = "'backward', 'forward' or 'nearest'";
    String name =
        call.constant("direction", StringType.class::isInstance, DataTypes.StringType, expected)
            .toString();
    return Stream.of(Direction.values())
        .filter(known -> known.name().equalsIgnoreCase(name))
        .findFirst()
        .orElseThrow(() -> call.badValue("direction", expected));
  }

  public Expression leftTime() {
    return leftTime;
  }

  public Expression rightTime() {
    return rightTime;
  }

  public Direction direction() {
    return direction;
  }

  public boolean allowsExactMatches() {
    return exact;
  }

  /** Whether the two times are within the tolerance. Empty if there is none. */
  public Optional<Expression> bound() {
    if (tolerance.value() == null) {
      return Optional.empty();
    }
    Expression zero =
        Trees.literal(tolerance.value() instanceof Decimal ? BigDecimal.ZERO : (Object) 0L);
    Expression before = NoFarther.of(rightTime, leftTime, zero, tolerance);
    Expression after = NoFarther.of(leftTime, rightTime, zero, tolerance);
    return Optional.of(
        switch (direction) {
          case BACKWARD -> before;
          case FORWARD -> after;
          case NEAREST -> new If(new LessThanOrEqual(rightTime, leftTime), before, after);
        });
  }

  /** The error for a call anywhere but in a join's condition. */
  public static RuntimeException misplaced() {
    return Errors.analysis(
        NAME,
        "it must stand once in the ON clause of a join, combined with other conditions only by AND, as in l LEFT JOIN r ON l.k = r.k AND gpu_asof(l.t, r.t).");
  }

  @Override
  public Object eval(InternalRow row) {
    throw misplaced();
  }

  @Override
  public ExprCode doGenCode(CodegenContext context, ExprCode result) {
    throw misplaced();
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
    return NAME;
  }

  @Override
  public Seq<Expression> children() {
    return seq(List.of(leftTime, rightTime));
  }

  @Override
  public Expression withNewChildrenInternal(
      scala.collection.immutable.IndexedSeq<Expression> next) {
    return new AsOfMatch(next.apply(0), next.apply(1), direction, exact, tolerance);
  }

  @Override
  public List<Object> elements() {
    return List.of(leftTime, rightTime, direction, exact, tolerance);
  }
}
