package io.gpuscan.spark.internal.plan;

import io.gpuscan.spark.internal.vectors.Encoding;
import io.gpuscan.sql.internal.interop.Scala;
import io.gpuscan.sql.internal.interop.Trees;
import io.gpuscan.sql.internal.shim.NewTypes;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GetStructField;
import org.apache.spark.sql.catalyst.expressions.If;
import org.apache.spark.sql.catalyst.expressions.IsNull;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructType;

/** Turns a key into columns whose stored values sort and group as Spark does the key. */
final class KeyColumns {
  private KeyColumns() {}

  static boolean canEncode(DataType type) {
    return type instanceof StructType struct
        ? Stream.of(struct.fields()).allMatch(field -> canEncode(field.dataType()))
        : type instanceof StringType || Encoding.isSortable(type);
  }

  /**
   * Whether the keys are stored as they are, so that Spark's hash can be computed from the columns.
   */
  static boolean arePlain(List<Expression> keys) {
    return keys.stream().allMatch(key -> Encoding.isSortable(key.dataType()));
  }

  /**
   * The columns that stand for a key. The first is NULL where the key is NULL. For a struct, the
   * columns of its fields follow.
   */
  static List<Expression> of(Expression key) {
    if (!(key.dataType() instanceof StructType struct)) {
      return List.of(Encoding.isSortable(key.dataType()) ? key : NewTypes.collationKey(key));
    }
    List<Expression> columns = new ArrayList<>();
    columns.add(
        new If(new IsNull(key), new Literal(null, DataTypes.BooleanType), Trees.literal(true)));
    for (int field = 0; field < struct.length(); field++) {
      columns.addAll(of(new GetStructField(key, field, Scala.none())));
    }
    return columns;
  }
}
