package io.gpuscan.spark.internal.plan;

import io.gpuscan.arrow.internal.frame.Frame;
import io.gpuscan.arrow.internal.function.Holistic;
import io.gpuscan.arrow.internal.function.Holistic.Equality;
import io.gpuscan.spark.internal.vectors.Encoding;
import io.gpuscan.spark.internal.vectors.ListWriter;
import io.gpuscan.sql.internal.interop.Trees;
import io.gpuscan.sql.internal.shim.NewTypes;
import io.gpuscan.sql.internal.window.Identities;
import java.util.List;
import java.util.function.ToIntFunction;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.KnownNotNull;
import org.apache.spark.sql.catalyst.expressions.aggregate.CollectList;
import org.apache.spark.sql.catalyst.expressions.aggregate.CollectSet;
import org.apache.spark.sql.catalyst.optimizer.NormalizeNaNAndZero;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.DoubleType;
import org.apache.spark.sql.types.FloatType;
import org.apache.spark.sql.types.StringType;

/** Translates lists, sets and distinct counts. */
final class CollectionTranslator {
  private static final String IN_PLACE_OF_A_SET =
      "Use gpu_count_distinct for the size of the set, or array_distinct(collect_list(x) OVER (...)) for its values";

  /** What a set holds of each row, and which of those are the same. */
  private record Elements(Expression value, Equality equality) {}

  private final Frame frame;
  private final ToIntFunction<Expression> columns;

  CollectionTranslator(Frame frame, ToIntFunction<Expression> columns) {
    this.frame = frame;
    this.columns = columns;
  }

  /** Whether it is a list or a set that skips NULLs. From Spark 4.2, one may keep them. */
  static boolean skipsNulls(Expression function) {
    return (function instanceof CollectList || function instanceof CollectSet)
        && !((ArrayType) function.dataType()).containsNull();
  }

  Translation collection(Expression function) throws Unsupported {
    Expression value = function.children().head();
    if (!skipsNulls(function)) {
      throw new Unsupported(
          "RESPECT NULLS is not accelerated", "Collect struct(x), which keeps the NULLs too");
    } else if (!ListWriter.canHold(value.dataType())) {
      throw new Unsupported(
          "arrays of " + value.dataType().sql() + " are not accelerated",
          "Cast the argument to another type, such as STRING");
    }
    Elements elements =
        function instanceof CollectSet ? ofSet(function) : new Elements(value, null);
    return Translation.of(
        new Holistic.Members(
            frame,
            columns.applyAsInt(elements.value),
            Encoding.of(value.dataType()).columnType(),
            elements.equality),
        function.dataType());
  }

  Translation setSize(Expression set) throws Unsupported {
    return new Translation(
        List.of(count(ofSet(set))),
        List.of(DataTypes.LongType),
        parts -> Trees.cast(new KnownNotNull(parts.get(0)), DataTypes.IntegerType));
  }

  Translation distinctCount(Expression value) {
    Expression identity = Encoding.isSortable(value.dataType()) ? value : Identities.of(value);
    return Translation.of(count(new Elements(identity, Equality.TIES)), DataTypes.LongType);
  }

  private Holistic count(Elements elements) {
    return new Holistic.DistinctCount(frame, columns.applyAsInt(elements.value), elements.equality);
  }

  /**
   * Versions of Spark differ on floating-point values. From 4.2 a set normalises them. Before that
   * it compares nested ones by their bits, and finds a plain NaN equal to nothing.
   */
  private static Elements ofSet(Expression set) throws Unsupported {
    Expression value = set.children().head();
    DataType type = value.dataType();
    if (Identities.areBytes(type)) {
      return new Elements(value, Equality.TIES);
    }
    boolean normalises = sizeOf(set, Double.NaN, Double.NaN) == 1;
    if (type instanceof DoubleType || type instanceof FloatType) {
      // With Scala 2.12, whether the two zeros meet depends on the state of the hash table, so a
      // probe of two values says nothing of a larger set.
      if (scala.util.Properties.versionNumberString().startsWith("2.12.")
          || sizeOf(set, 0.0, -0.0) > 1) {
        throw new Unsupported(
            "sets of " + type.sql() + " are not accelerated on this version of Spark",
            IN_PLACE_OF_A_SET);
      }
      return normalises
          ? new Elements(new NormalizeNaNAndZero(value), Equality.TIES)
          : new Elements(value, Equality.TIES_BUT_NAN);
    }
    if (type.existsRecursively(
        part -> part instanceof StringType text && !NewTypes.sortsByBytes(text))) {
      throw new Unsupported("sets of collated strings are not accelerated", IN_PLACE_OF_A_SET);
    } else if (normalises) {
      throw new Unsupported(
          "sets of nested floating-point values are not accelerated on this version of Spark",
          IN_PLACE_OF_A_SET);
    }
    return new Elements(value, Equality.TIES);
  }

  private static int sizeOf(Expression set, Double... values) {
    return ((ArrayData) Probe.evaluate(set, List.of(values))).numElements();
  }
}
