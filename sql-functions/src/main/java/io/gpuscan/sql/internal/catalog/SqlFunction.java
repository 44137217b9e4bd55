package io.gpuscan.sql.internal.catalog;

import io.gpuscan.sql.GpuFunctions;
import io.gpuscan.sql.internal.interop.Trees;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.ExpressionInfo;

/**
 * A SQL function: its signature, its manual entry, and how a call becomes an expression.
 *
 * @param example a query whose rows, as {@code exampleResult} gives them, a test checks
 */
public record SqlFunction(
    String name,
    List<Parameter> parameters,
    String summary,
    String group,
    String example,
    List<String> exampleResult,
    Function<Call, Expression> builder) {

  /** A parameter. It is optional if it has a default. */
  public record Parameter(String name, String description, Optional<Expression> defaultValue) {
    public static Parameter required(String name, String description) {
      return new Parameter(name, description, Optional.empty());
    }

    public static Parameter optional(String name, String description, Object defaultValue) {
      return new Parameter(name, description, Optional.of(Trees.literal(defaultValue)));
    }

    /**
     * An optional parameter with no default value. Passing NULL is the same as leaving it out: see
     * {@link Call#has}.
     */
    public static Parameter omissible(String name, String description) {
      return optional(name, description, null);
    }
  }

  public String signature() {
    StringBuilder text = new StringBuilder(name).append('(');
    int open = 0;
    for (int i = 0; i < parameters.size(); i++) {
      boolean optional = parameters.get(i).defaultValue().isPresent();
      open += optional ? 1 : 0;
      text.append(optional ? " [" : "").append(i > 0 ? ", " : "").append(parameters.get(i).name());
    }
    return text.append("]".repeat(open)).append(')').toString();
  }

  public Expression bind(List<Expression> arguments) {
    return builder.apply(new Call(this, arguments));
  }

  /** What {@code DESCRIBE FUNCTION EXTENDED} prints. */
  public ExpressionInfo info() {
    String arguments =
        parameters.stream()
            .map(
                parameter -> "      * " + parameter.name() + " - " + parameter.description() + "\n")
            .collect(Collectors.joining("", "\n    Arguments:\n", "  "));
    String examples =
        exampleResult.stream()
            .map(row -> "       " + row + "\n")
            .collect(Collectors.joining("", "\n    Examples:\n      > " + example + ";\n", "  "));
    return new ExpressionInfo(
        GpuFunctions.class.getName(),
        null,
        name,
        signature() + " - " + summary,
        arguments,
        examples,
        "",
        group,
        "0.1.0",
        "",
        "");
  }
}
