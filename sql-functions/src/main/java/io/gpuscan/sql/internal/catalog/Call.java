package io.gpuscan.sql.internal.catalog;

import io.gpuscan.sql.internal.interop.Errors;
import io.gpuscan.sql.internal.interop.Trees;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Predicate;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.NamedArgumentExpression;
import org.apache.spark.sql.types.BooleanType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.NullType;
import org.apache.spark.sql.types.NumericType;
import org.apache.spark.sql.types.StringType;

/** The arguments of one call, matched to the function's parameters by position or by name. */
public final class Call {
  private final SqlFunction function;
  private final Map<String, Expression> given = new HashMap<>();

  Call(SqlFunction function, List<Expression> arguments) {
    this.function = function;
    List<String> names = function.parameters().stream().map(SqlFunction.Parameter::name).toList();
    if (arguments.size() > names.size()) {
      throw usage("got " + arguments.size() + " arguments");
    }
    boolean named = false;
    for (int i = 0; i < arguments.size(); i++) {
      Expression argument = arguments.get(i);
      String name = names.get(i);
      if (argument instanceof NamedArgumentExpression pair) {
        named = true;
        name = pair.key().toLowerCase(Locale.ROOT);
        argument = pair.value();
      } else if (named) {
        throw usage("a positional argument follows a named one");
      }
      if (!names.contains(name)) {
        throw usage("there is no argument named " + name);
      }
      if (given.put(name, argument) != null) {
        throw usage("the argument " + name + " is given twice");
      }
    }
    for (SqlFunction.Parameter parameter : function.parameters()) {
      if (!given.containsKey(parameter.name())) {
        given.put(
            parameter.name(),
            parameter
                .defaultValue()
                .orElseThrow(() -> usage("the argument " + parameter.name() + " is missing")));
      }
    }
  }

  public String name() {
    return function.name();
  }

  public Expression argument(String name) {
    return given.get(name);
  }

  /** Whether an argument is given, and is not an untyped NULL. */
  public boolean has(String name) {
    return !(argument(name).dataType() instanceof NullType);
  }

  /**
   * An argument as a DOUBLE. Strings and untyped NULLs are cast, as Spark's own aggregates cast
   * them.
   */
  public Expression real(String name) {
    DataType type = argument(name).dataType();
    if (!(type instanceof NumericType || type instanceof StringType || type instanceof NullType)) {
      throw badType(name, "a number");
    }
    return Trees.cast(argument(name), DataTypes.DoubleType);
  }

  /** The value of an argument that must be a constant, not NULL, of an accepted type. */
  public Object constant(String name, Predicate<DataType> accepts, DataType as, String expected) {
    Expression argument = argument(name);
    Object value =
        argument.foldable() && accepts.test(argument.dataType())
            ? Trees.cast(argument, as).eval(null)
            : null;
    if (value == null) {
      throw badValue(name, expected);
    }
    return value;
  }

  public boolean flag(String name) {
    return (Boolean)
        constant(name, BooleanType.class::isInstance, DataTypes.BooleanType, "true or false");
  }

  public RuntimeException badValue(String name, String expected) {
    return error("%s must be %s, but is %s.".formatted(name, expected, argument(name).sql()));
  }

  public RuntimeException badType(String name, String expected) {
    return error(
        "%s must be %s, but has type %s. Cast it, or pass another column."
            .formatted(name, expected, argument(name).dataType().sql()));
  }

  public RuntimeException error(String problem) {
    return Errors.analysis(function.name(), problem);
  }

  private RuntimeException usage(String problem) {
    return error(problem + ". Call it as " + function.signature() + ".");
  }
}
