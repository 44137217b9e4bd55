package io.gpuscan.sql.internal.interop;

import static io.gpuscan.sql.internal.interop.Scala.list;
import static io.gpuscan.sql.internal.interop.Scala.seq;

import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.And;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.AttributeReference;
import org.apache.spark.sql.catalyst.expressions.BindReferences;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.InputFileBlockLength;
import org.apache.spark.sql.catalyst.expressions.InputFileBlockStart;
import org.apache.spark.sql.catalyst.expressions.InputFileName;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.Literal$;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.plans.QueryPlan;
import org.apache.spark.sql.catalyst.trees.TreeNode;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.Metadata;
import scala.collection.Seq;

/** Walks and builds Catalyst trees. */
public final class Trees {
  private Trees() {}

  /** A node and all below it, parents first. */
  public static <T extends TreeNode<T>> Stream<T> all(T node) {
    Stream.Builder<T> nodes = Stream.builder();
    addAll(node, nodes);
    return nodes.build();
  }

  private static <T extends TreeNode<T>> void addAll(T node, Stream.Builder<T> nodes) {
    nodes.add(node);
    for (T child : list(node.children())) {
      addAll(child, nodes);
    }
  }

  /** Replaces the outermost nodes for which there is a replacement. */
  public static <T extends TreeNode<T>> T replace(T node, Function<T, Optional<T>> replacement) {
    return replacement
        .apply(node)
        .orElseGet(() -> mapChildren(node, child -> replace(child, replacement)));
  }

  public static <T extends TreeNode<T>> T mapChildren(T node, UnaryOperator<T> map) {
    return node.withNewChildren(seq(list(node.children()).stream().map(map).toList()));
  }

  /**
   * Copies a node, passing each constructor argument through {@code change}. Calling the
   * constructor would not work on every version of Spark, since its arguments differ.
   */
  public static <T extends TreeNode<T>> T copy(T node, UnaryOperator<Object> change) {
    return node.makeCopy(
        IntStream.range(0, node.productArity())
            .mapToObj(node::productElement)
            .map(change)
            .toArray());
  }

  /** The terms that AND joins, from left to right. */
  public static Stream<Expression> conjuncts(Expression condition) {
    return condition instanceof And
        ? list(condition.children()).stream().flatMap(Trees::conjuncts)
        : Stream.of(condition);
  }

  public static Alias alias(Expression child, String name) {
    return new Alias(
        child, name, NamedExpression.newExprId(), seq(List.of()), Scala.none(), seq(List.of()));
  }

  public static AttributeReference attribute(String name, DataType type) {
    return new AttributeReference(
        name, type, false, Metadata.empty(), NamedExpression.newExprId(), seq(List.of()));
  }

  /** The expression with each attribute replaced by its position in the input. */
  public static Expression bind(Expression expression, Seq<Attribute> input) {
    return BindReferences.bindReference(
        expression,
        org.apache.spark.sql.catalyst.expressions.package$.MODULE$.AttributeSeq(seq(input)),
        false);
  }

  /** The expression with each position replaced by the field that stands there. */
  public static Expression unbind(Expression bound, List<? extends Expression> fields) {
    return replace(
        bound,
        node ->
            node instanceof BoundReference field
                ? Optional.of(fields.get(field.ordinal()))
                : Optional.empty());
  }

  /** Whether any part of an expression of a plan, or of a plan below it, passes a test. */
  public static <T extends QueryPlan<T>> boolean anyExpression(T plan, Predicate<Expression> test) {
    return all(plan)
        .flatMap(node -> list(node.expressions()).stream())
        .flatMap(Trees::all)
        .anyMatch(test);
  }

  /** A nullable reference to each field of a row that has these types. */
  public static List<Expression> fields(List<DataType> types) {
    return IntStream.range(0, types.size())
        .<Expression>mapToObj(i -> new BoundReference(i, types.get(i), true))
        .toList();
  }

  /** Whether a node itself asks which file is being read, as {@code input_file_name} does. */
  public static boolean asksForFile(Expression node) {
    return node instanceof InputFileName
        || node instanceof InputFileBlockStart
        || node instanceof InputFileBlockLength;
  }

  public static Literal literal(Object value) {
    return Literal$.MODULE$.apply(value);
  }

  public static Expression cast(Expression child, DataType type) {
    return child.dataType().equals(type) ? child : new Cast(child, type, Scala.none());
  }
}
