package io.gpuscan.arrow.internal.parquet;

import io.gpuscan.arrow.internal.column.Column;
import io.gpuscan.arrow.internal.column.ColumnType;
import io.gpuscan.arrow.internal.column.Table;
import io.gpuscan.arrow.internal.parquet.PageKernels.Call;
import io.gpuscan.arrow.internal.parquet.PageKernels.PlacedChunk;
import io.gpuscan.arrow.internal.runtime.Buffer;
import io.gpuscan.arrow.internal.runtime.EngineStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Pages in an engine's memory, decompressed, with the place of every value found. That is the slow
 * part of decoding, and is done for many pages at once. Any range of their rows then becomes a
 * table by a gather.
 *
 * <p>After an exception, close the stream, which frees what a call had allocated.
 */
public final class LocatedPages implements AutoCloseable {
  /** The buffers of one column, while it is being decoded. Some are null. */
  private record Target(ColumnType type, Buffer numbers, Buffer validity, Buffer offsets) {
    void close() {
      Stream.of(numbers, validity, offsets).filter(Objects::nonNull).forEach(Buffer::close);
    }
  }

  private final PageLayout layout;
  private final PageKernels kernels;
  private final EngineStream stream;
  private final Buffer bytes;
  private final Buffer places;

  /**
   * The pages' host memory is not needed once this returns.
   *
   * @throws RefusedPageException if a page is not sound
   */
  public LocatedPages(PageLayout layout, PageKernels kernels, EngineStream stream) {
    if (!layout.fits(Long.MAX_VALUE)) {
      throw new IllegalArgumentException("Pages of " + layout.bytes() + " bytes are too many.");
    }
    this.layout = layout;
    this.kernels = kernels;
    this.stream = stream;
    bytes = stream.allocate(layout.bytes());
    places = stream.allocate(Integer.BYTES * layout.places());
    List<PlacedChunk> chunks =
        IntStream.range(0, layout.chunks().size()).mapToObj(i -> placed(i, 0, 0, 0, 0)).toList();
    try (Buffer scratch = stream.allocate(places.size());
        Buffer pageList = kernels.sendPages(layout.pages(), stream);
        Buffer chunkList = kernels.sendChunks(chunks, stream);
        Buffer findings = newFindings()) {
      for (PageLayout.Copy copy : layout.copies()) {
        stream.copy(
            copy.source().address() + copy.from(),
            bytes.address() + copy.target(),
            copy.to() - copy.from());
      }
      kernels.locateValues(
          call(pageList.address(), chunkList, scratch.address(), 0, findings), stream);
      read(findings, "A page is damaged.");
    }
  }

  /** How much was sent to the engine. */
  public long uploadedBytes() {
    return layout.copies().stream().mapToLong(copy -> copy.to() - copy.from()).sum();
  }

  /**
   * Some rows as a table, which is complete when this returns. A column has a bitmap only if it has
   * NULLs, and those are zero or empty. The caller closes the columns.
   *
   * @param from counts from the first row that each chunk wants
   * @return empty if the strings would be longer than the limit
   * @throws RefusedPageException if a number is out of its column's bounds
   */
  public Optional<Table> decode(int from, int rows, long maxTextBytes) {
    List<Target> targets = new ArrayList<>();
    List<PlacedChunk> chunks = new ArrayList<>();
    for (Chunk chunk : layout.chunks()) {
      Objects.checkFromIndexSize(
          chunk.skippedRows() + (long) from, rows, chunk.values() - chunk.entries());
      Target target = allocate(chunk.format(), rows);
      chunks.add(placed(chunks.size(), from, target, target.numbers));
      targets.add(target);
    }
    try (Buffer chunkList = kernels.sendChunks(chunks, stream);
        Buffer findings = newFindings()) {
      Call call = call(0, chunkList, 0, rows, findings);
      kernels.decodeValues(call, chunks, stream);
      long[] found = read(findings, "A value is out of the range that is decoded here.");
      if (IntStream.range(0, chunks.size()).mapToLong(i -> textBytes(found, i)).sum()
          > maxTextBytes) {
        targets.forEach(Target::close);
        return Optional.empty();
      }
      List<Column> columns = new ArrayList<>();
      for (Target target : targets) {
        int index = columns.size();
        Buffer data = target.numbers;
        if (target.type == ColumnType.BYTES) {
          data = stream.allocate(textBytes(found, index));
          kernels.decodeText(call, placed(index, from, target, data), stream);
        }
        columns.add(column(target, data, hasNulls(found, index)));
      }
      stream.synchronize();
      return Optional.of(new Table(columns, rows));
    }
  }

  @Override
  public void close() {
    bytes.close();
    places.close();
  }

  private Target allocate(ChunkFormat format, int rows) {
    boolean strings = format.type() == ColumnType.BYTES;
    return new Target(
        format.type(),
        strings ? null : stream.allocate((long) rows * format.type().width()),
        format.optional() ? stream.allocate((rows + 7L) / 8) : null,
        strings ? stream.allocate(8L * rows + 8) : null);
  }

  private static Column column(Target target, Buffer data, boolean hasNulls) {
    if (!hasNulls && target.validity != null) {
      target.validity.close();
    }
    return Column.of(target.type, data, hasNulls ? target.validity : null, target.offsets);
  }

  private PlacedChunk placed(int index, int from, Target target, Buffer data) {
    return placed(index, from, address(data), address(target.validity), address(target.offsets));
  }

  private PlacedChunk placed(int index, int from, long data, long validity, long offsets) {
    Chunk chunk = layout.chunks().get(index);
    long first = layout.firstPlace(index);
    return new PlacedChunk(
        chunk,
        first,
        first + chunk.entries() + chunk.skippedRows() + from,
        data,
        validity,
        offsets);
  }

  private Call call(long pages, Buffer chunks, long scratch, int rows, Buffer findings) {
    return new Call(
        bytes.address(),
        pages,
        layout.pages().size(),
        chunks.address(),
        layout.chunks().size(),
        places.address(),
        scratch,
        rows,
        findings.address());
  }

  private static long address(Buffer buffer) {
    return buffer == null ? 0 : buffer.address();
  }

  private Buffer newFindings() {
    Buffer findings = stream.allocate(Long.BYTES * (1 + 2L * layout.chunks().size()));
    stream.fill(findings.address(), findings.size(), (byte) 0);
    return findings;
  }

  private long[] read(Buffer findings, String refusal) {
    long[] found = stream.read(findings.address(), (int) (findings.size() / Long.BYTES));
    if (found[0] != 0) {
      throw new RefusedPageException(refusal);
    }
    return found;
  }

  private static boolean hasNulls(long[] findings, int chunk) {
    return findings[1 + 2 * chunk] != 0;
  }

  private static long textBytes(long[] findings, int chunk) {
    return findings[2 + 2 * chunk];
  }
}
