package io.gpuscan.arrow.internal.pack;

import io.gpuscan.arrow.internal.column.Column;
import io.gpuscan.arrow.internal.column.ColumnType;
import io.gpuscan.arrow.internal.column.Table;
import io.gpuscan.arrow.internal.pack.CudaPackKernels.Narrowed;
import io.gpuscan.arrow.internal.pack.CudaPackKernels.PackedColumn;
import io.gpuscan.arrow.internal.pack.CudaPackKernels.PackedText;
import io.gpuscan.arrow.internal.runtime.CudaStream;
import io.gpuscan.arrow.internal.runtime.EngineStream;
import io.gpuscan.arrow.internal.runtime.Memory;
import java.util.ArrayList;
import java.util.List;
import java.util.PrimitiveIterator;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/**
 * Packs a table on a GPU. It waits twice: for the measures that the layout depends on, and for the
 * payloads. A kernel takes all the columns at once, so a wide table needs no more launches.
 */
final class CudaPacker implements Packer {
  private final Packing packing;
  private final int buckets;
  private final Memory host;
  private final PayloadBuffer buffer;

  CudaPacker(Packing packing, Memory host) {
    this.packing = packing;
    this.host = host;
    buckets = packing.buckets().count();
    buffer = new PayloadBuffer(host);
  }

  @Override
  public List<Packed> pack(Table table, int origin, Tallies tallies, EngineStream stream) {
    List<Integer> strings = stringColumns(table);
    Findings found;
    PayloadLayout layout;
    long payloads;
    try (CallMemory memory = new CallMemory(stream, host)) {
      int columns = table.columns().size();
      found =
          new Findings(stream, memory, buckets, columns, strings.size(), tallies.terms().size());
      CudaPackKernels kernels =
          new CudaPackKernels(
              (CudaStream) stream, memory, table, strings, buckets, found.startsAddress());
      kernels.group(packing.buckets(), origin);
      measure(kernels, tallies.terms(), found);
      List<PayloadLayout.Shape> shapes = found.shapes(table, packing);
      layout = new PayloadLayout(found.rowsByBucket(), shapes);
      payloads = buffer.reserve(layout.bytes());
      long output = memory.allocate(layout.bytes());
      write(kernels, table, shapes, memory.send(allPlaces(layout, shapes)), output);
      stream.copy(output, payloads, layout.bytes());
    }
    found.addTo(tallies);
    return layout.finish(payloads, origin, found.fingerprints());
  }

  @Override
  public void close() {
    buffer.close();
  }

  /**
   * The indices of the string columns. It checks their sizes, as the kernels add lengths in 32
   * bits.
   */
  private static List<Integer> stringColumns(Table table) {
    List<Integer> strings =
        IntStream.range(0, table.columns().size())
            .filter(i -> table.column(i).type() == ColumnType.BYTES)
            .boxed()
            .toList();
    strings.forEach(i -> PayloadLayout.checkSize(table.column(i).dataBytes()));
    return strings;
  }

  private void measure(CudaPackKernels kernels, List<Tallies.Term> terms, Findings found) {
    kernels.measureColumns(found.measuresAddress());
    kernels.measureText(found.sizesAddress());
    kernels.addFingerprints(packing.fingerprinted(), found.fingerprintsAddress());
    for (int term = 0; term < terms.size(); term++) {
      kernels.addTallies(terms.get(term), found.talliesAddress(term));
    }
    found.fetch();
  }

  /**
   * The offsets of each column's bitmap, numbers and text, joined so that one copy uploads them
   * all.
   */
  private long[] allPlaces(PayloadLayout layout, List<PayloadLayout.Shape> shapes) {
    List<long[]> parts = new ArrayList<>();
    for (int column = 0; column < shapes.size(); column++) {
      PayloadLayout.Places places = layout.places(column);
      parts.add(places.nulls());
      parts.addAll(places.numbers());
      if (places.text() != null) {
        parts.add(places.text());
      }
    }
    long[] all = new long[Math.multiplyExact(parts.size(), buckets)];
    for (int part = 0; part < parts.size(); part++) {
      System.arraycopy(parts.get(part), 0, all, part * buckets, buckets);
    }
    return all;
  }

  /**
   * Launches the writes. It must walk the offsets in the order that {@link #allPlaces} put them.
   */
  private void write(
      CudaPackKernels kernels,
      Table table,
      List<PayloadLayout.Shape> shapes,
      long allPlaces,
      long output) {
    PrimitiveIterator.OfLong places =
        LongStream.iterate(allPlaces, at -> at + 8L * buckets).iterator();
    List<PackedColumn> columns = new ArrayList<>();
    List<PackedText> text = new ArrayList<>();
    for (int i = 0; i < shapes.size(); i++) {
      PayloadLayout.Shape shape = shapes.get(i);
      Column column = table.column(i);
      long nulls = places.nextLong();
      Narrowed numbers = new Narrowed(places.nextLong(), shape.numbers().get(0));
      Narrowed highWords =
          shape.numbers().size() > 1
              ? new Narrowed(places.nextLong(), shape.numbers().get(1))
              : null;
      columns.add(new PackedColumn(column, nulls, numbers, highWords));
      if (shape.text() != null) {
        text.add(new PackedText(column, places.nextLong(), shape.text().prefixBytes()));
      }
    }
    kernels.writeColumns(columns, output);
    kernels.writeText(text, output);
  }
}
