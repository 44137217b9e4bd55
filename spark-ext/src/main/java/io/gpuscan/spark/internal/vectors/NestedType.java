package io.gpuscan.spark.internal.vectors;

import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/**
 * A type with its parts, worked out once so that reading a value looks nothing up.
 *
 * @param elementBytes what a value of it takes in the fixed part of an array
 * @param parts a struct's fields, an array's element, or a map's key and value
 */
record NestedType(DataType type, int elementBytes, List<NestedType> parts) {
  /**
   * Empty unless the type is made of structs, arrays, maps and the types that have an {@link
   * Encoding} of their own. Spark's column batches do not give any other type to all their readers:
   * their rows cannot copy an interval, for one, nor get a user's type.
   */
  static Optional<NestedType> of(DataType type) {
    List<DataType> parts;
    if (type instanceof StructType struct) {
      parts = Stream.of(struct.fields()).map(StructField::dataType).toList();
    } else if (type instanceof ArrayType array) {
      parts = List.of(array.elementType());
    } else if (type instanceof MapType map) {
      parts = List.of(map.keyType(), map.valueType());
    } else if (Encoding.of(type) != Encoding.OPAQUE) {
      parts = List.of();
    } else {
      return Optional.empty();
    }
    List<NestedType> known = parts.stream().flatMap(part -> of(part).stream()).toList();
    int elementBytes = Math.min(Long.BYTES, Encoding.of(type).columnType().width());
    return known.size() == parts.size()
        ? Optional.of(new NestedType(type, elementBytes, known))
        : Optional.empty();
  }
}
