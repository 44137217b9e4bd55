package io.gpuscan.spark.internal.exec;

import io.gpuscan.arrow.internal.column.Column;
import io.gpuscan.arrow.internal.column.ColumnType;
import io.gpuscan.arrow.internal.column.HostRows;
import io.gpuscan.arrow.internal.column.NarrowColumn;
import io.gpuscan.arrow.internal.runtime.Buffer;
import io.gpuscan.arrow.internal.runtime.CudaStream;
import io.gpuscan.arrow.internal.runtime.EngineStream;
import io.gpuscan.spark.internal.payload.Payload;
import io.gpuscan.spark.internal.spill.Slice;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Payloads that go to a GPU as they are, and are unpacked there. It serves one step. */
final class PackedInput implements HostRows {
  /** Payloads that lie end to end in host memory, and so take one copy. */
  private record Span(long address, long bytes) {}

  private final List<NarrowColumn> columns;
  private final List<Span> spans = new ArrayList<>();
  private int rows;
  private long bytes;

  /** The slices must be {@link Slice#isWholeInMemory}. */
  PackedInput(List<Slice> slices, List<ColumnType> types) {
    columns = types.stream().map(type -> new NarrowColumn(type, slices.size())).toList();
    slices.forEach(this::add);
  }

  @Override
  public int rows() {
    return rows;
  }

  @Override
  public Uploaded uploadTo(EngineStream stream, BitSet indices) {
    try (Buffer block = stream.allocate(bytes)) {
      long target = block.address();
      for (Span span : spans) {
        stream.copy(span.address, target, span.bytes);
        target += span.bytes;
      }
      Map<Integer, Column> widened = new HashMap<>();
      for (int index : indices.stream().toArray()) {
        widened.put(index, columns.get(index).widen((CudaStream) stream, block.address(), rows));
      }
      return new Uploaded(widened, bytes);
    }
  }

  private void add(Slice slice) {
    for (NarrowColumn.Run run : slice.stored().runs()) {
      columns.get(run.column()).add(run, rows, slice.rows(), bytes);
    }
    Payload payload = slice.payload();
    rows += slice.rows();
    bytes += payload.size();
    Span last = spans.isEmpty() ? null : spans.get(spans.size() - 1);
    if (last != null && last.address + last.bytes == payload.offset()) {
      spans.set(spans.size() - 1, new Span(last.address, last.bytes + payload.size()));
    } else {
      spans.add(new Span(payload.offset(), payload.size()));
    }
  }
}
