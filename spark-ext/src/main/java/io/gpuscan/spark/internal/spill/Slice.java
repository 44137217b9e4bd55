package io.gpuscan.spark.internal.spill;

import io.gpuscan.arrow.internal.column.ColumnType;
import io.gpuscan.arrow.internal.column.TableBuilder;
import io.gpuscan.arrow.internal.function.WindowSpec;
import io.gpuscan.arrow.internal.runtime.Memory;
import io.gpuscan.spark.internal.payload.Payload;
import java.util.List;

/** A range of the rows of a stored payload. */
public record Slice(PayloadStore.Stored stored, int from, int to) {
  public int rows() {
    return to - from;
  }

  public Payload payload() {
    return stored.payload();
  }

  Slice range(int newFrom, int newTo) {
    return new Slice(stored, newFrom, newTo);
  }

  /** Whether it covers a whole payload that has not been spilled. */
  public boolean isWholeInMemory() {
    return !stored.isSpilled() && rows() == stored.rows();
  }

  /** An estimate that assumes strings of equal length, so it is exact only for a whole payload. */
  long stringBytes() {
    return (long) ((double) stored.stringBytes() * rows() / stored.rows());
  }

  public static long rows(List<Slice> slices) {
    return slices.stream().mapToLong(Slice::rows).sum();
  }

  public static long workingBytes(List<Slice> slices, WindowSpec spec) {
    return spec.workingBytes(rows(slices), slices.stream().mapToLong(Slice::stringBytes).sum());
  }

  /** Unpacks slices, in order, into a table that the caller closes. */
  public static TableBuilder unpack(List<Slice> slices, List<ColumnType> types, Memory memory) {
    long[] strings = new long[types.size()];
    slices.stream()
        .filter(slice -> slice.rows() == slice.stored.rows())
        .flatMap(slice -> slice.stored.runs().stream())
        .forEach(run -> strings[run.column()] += run.text().bytes());
    TableBuilder table = new TableBuilder(memory, types, Math.toIntExact(rows(slices)), strings);
    slices.forEach(slice -> slice.payload().appendTo(table, slice.from, slice.to));
    return table;
  }
}
