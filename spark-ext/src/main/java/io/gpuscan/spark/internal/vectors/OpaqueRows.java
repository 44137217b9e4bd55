package io.gpuscan.spark.internal.vectors;

import io.gpuscan.spark.internal.interop.Pull;
import io.gpuscan.sql.internal.interop.Scala;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.JoinedRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.vectorized.ColumnarBatch;

/** Turns batches into rows, even if they have types that a {@link BatchVector} cannot show. */
public final class OpaqueRows {
  private final List<DataType> types;
  private final int[] opaque;
  private final GenericInternalRow decoded;
  private final JoinedRow joined = new JoinedRow();
  private final UnsafeProjection projection;

  public OpaqueRows(List<DataType> types) {
    this.types = types;
    opaque =
        IntStream.range(0, types.size())
            .filter(i -> Encoding.of(types.get(i)) == Encoding.OPAQUE)
            .toArray();
    decoded = new GenericInternalRow(opaque.length);
    List<Expression> fields = new ArrayList<>();
    for (int i = 0; i < types.size(); i++) {
      int slot = Arrays.binarySearch(opaque, i);
      fields.add(new BoundReference(slot < 0 ? i : types.size() + slot, types.get(i), true));
    }
    projection = UnsafeProjection.create(Scala.<Expression>seq(fields));
  }

  public Iterator<InternalRow> of(ColumnarBatch batch) {
    return Pull.map(batch.rowIterator(), this::decode);
  }

  private InternalRow decode(InternalRow stored) {
    for (int slot = 0; slot < opaque.length; slot++) {
      Object value = null;
      if (!stored.isNullAt(opaque[slot])) {
        byte[] bytes = stored.getBinary(opaque[slot]);
        UnsafeRow field = new UnsafeRow(1);
        field.pointTo(bytes, bytes.length);
        value = field.get(0, types.get(opaque[slot]));
      }
      decoded.update(slot, value);
    }
    return projection.apply(joined.apply(stored, decoded));
  }
}
