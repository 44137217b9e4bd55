package io.gpuscan.spark.internal.asof;

import static io.gpuscan.sql.internal.interop.Scala.list;
import static io.gpuscan.sql.internal.interop.Scala.seq;

import io.gpuscan.sql.internal.asof.Direction;
import io.gpuscan.sql.internal.interop.Trees;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.EqualTo;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.NullsFirst$;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.Union;
import org.apache.spark.sql.catalyst.plans.logical.Window;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.Metadata;
import org.apache.spark.sql.types.MetadataBuilder;

/**
 * The rows of both sides in one table. Its columns hold the keys and the time of either side, then
 * which side a row is from, and then the values of one side with NULL for the other.
 */
final class MergedRows {
  /** Where a row sorts among those of the same time. */
  enum Place {
    BEFORE_LEFT,
    LEFT,
    AFTER_LEFT
  }

  /** A column, with its value in the rows of each place that has one. */
  private record Slot(Attribute column, Map<Place, Expression> values) {}

  /** In the metadata of the column that tells the sides apart, for {@link #describe}. */
  private static final String JOINED_ON = "gpuscan.joinedOn";

  private final ClosestJoin join;
  private final List<Place> places;
  private final List<Slot> slots = new ArrayList<>();
  private final List<Expression> keys = new ArrayList<>();
  private final List<SortOrder> order = new ArrayList<>();

  /** The right rows appear once in each of the given places. */
  MergedRows(ClosestJoin join, Set<Place> rightPlaces, List<SortOrder> ties) {
    this.join = join;
    places = Stream.concat(Stream.of(Place.LEFT), rightPlaces.stream().sorted()).toList();
    for (int i = 0; i < join.leftOrder().size(); i++) {
      Expression left = join.leftOrder().get(i);
      Expression right = join.rightOrder().get(i);
      keys.add(add(left, places, place -> place == Place.LEFT ? left : right));
    }
    // A left row with no time must have no right row on the side where it looks.
    order.add(
        Columns.order(
            keys.remove(keys.size() - 1), true, join.search().direction() != Direction.FORWARD));
    order.add(Columns.order(add("_side", mark(join), places, MergedRows::code), true, true));
    for (SortOrder tie : ties) {
      Attribute column = add(tie.child(), List.copyOf(rightPlaces), place -> tie.child());
      order.add(
          Columns.order(column, tie.isAscending(), tie.nullOrdering() instanceof NullsFirst$));
    }
  }

  /** If a window sorts merged rows, the names of their join's left keys and time. */
  static Optional<String> describe(Window window) {
    return list(window.orderSpec()).stream()
        .map(key -> key.child() instanceof Attribute column ? column.metadata() : Metadata.empty())
        .filter(metadata -> metadata.contains(JOINED_ON))
        .map(metadata -> metadata.getString(JOINED_ON))
        .findFirst();
  }

  private static Metadata mark(ClosestJoin join) {
    String names =
        join.leftOrder().stream()
            .map(key -> key instanceof Attribute column ? column.name() : "an expression")
            .collect(Collectors.joining(", "));
    return new MetadataBuilder().putString(JOINED_ON, names).build();
  }

  List<Expression> keys() {
    return keys;
  }

  List<SortOrder> order() {
    return order;
  }

  Attribute time() {
    return (Attribute) order.get(0).child();
  }

  Expression isLeft() {
    return new EqualTo(order.get(1).child(), code(Place.LEFT));
  }

  /** A column that has this value in the left rows. It may be a key or the time. */
  Attribute ofLeft(Attribute value) {
    return slots.stream()
        .filter(
            slot ->
                slot.values.containsKey(Place.LEFT)
                    && value.semanticEquals(slot.values.get(Place.LEFT))
                    && slot.column.dataType().equals(value.dataType()))
        .map(Slot::column)
        .findFirst()
        .orElseGet(() -> only(Place.LEFT, value));
  }

  /** A column that has this value in the rows of one place, and NULL in all others. */
  Attribute only(Place place, Expression value) {
    return slots.stream()
        .filter(slot -> slot.values.equals(Map.of(place, value)))
        .map(Slot::column)
        .findFirst()
        .orElseGet(() -> add(value, List.of(place), unused -> value));
  }

  /** With all the columns that have been asked for. */
  LogicalPlan plan() {
    List<LogicalPlan> inputs = new ArrayList<>();
    for (Place place : places) {
      List<NamedExpression> columns = new ArrayList<>();
      for (Slot slot : slots) {
        Expression value = slot.values.getOrDefault(place, Columns.nullOf(slot.column));
        // A union's columns are those of its first input.
        columns.add(
            inputs.isEmpty()
                ? Columns.as(slot.column, value)
                : Trees.alias(value, slot.column.name()));
      }
      inputs.add(new Project(seq(columns), place == Place.LEFT ? join.left() : join.right()));
    }
    return new Union(seq(inputs), false, false);
  }

  private Attribute add(
      Expression namesake, List<Place> filled, Function<Place, Expression> value) {
    String name = "_" + (namesake instanceof Attribute column ? column.name() : "value");
    return add(name, Metadata.empty(), filled, value);
  }

  private Attribute add(
      String name, Metadata metadata, List<Place> filled, Function<Place, Expression> value) {
    Map<Place, Expression> values =
        filled.stream().collect(Collectors.toMap(place -> place, value));
    boolean nullable =
        filled.size() < places.size() || values.values().stream().anyMatch(Expression::nullable);
    // Keys that are structs may differ between the sides in which of their fields can be NULL.
    DataType type =
        filled.stream()
            .map(place -> values.get(place).dataType())
            .reduce((one, other) -> one.equals(other) ? one : one.asNullable())
            .orElseThrow();
    Attribute column = Trees.attribute(name, type).withNullability(nullable).withMetadata(metadata);
    slots.add(new Slot(column, values));
    return column;
  }

  private static Expression code(Place place) {
    return Trees.literal((byte) place.ordinal());
  }
}
