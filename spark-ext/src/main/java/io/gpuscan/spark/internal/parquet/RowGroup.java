package io.gpuscan.spark.internal.parquet;

import io.gpuscan.arrow.internal.parquet.Chunk;
import io.gpuscan.arrow.internal.parquet.ChunkFormat;
import io.gpuscan.arrow.internal.parquet.LocatedPages;
import io.gpuscan.arrow.internal.parquet.Page;
import io.gpuscan.arrow.internal.parquet.PageLayout;
import io.gpuscan.arrow.internal.parquet.RefusedPageException;
import io.gpuscan.arrow.internal.runtime.Buffer;
import io.gpuscan.arrow.internal.shim.MemoryUtil;
import io.gpuscan.spark.internal.resources.Metric;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.parquet.io.SeekableInputStream;

/**
 * The chunks of one row group in host memory. It sends them to the engine in as few parts as the
 * task's share of the device allows.
 */
final class RowGroup implements AutoCloseable {
  /** A read of this size stays in a core's cache on its way to pinned memory. */
  private static final int READ_BYTES = 1 << 20;

  /**
   * Pages far larger than Spark's own are decompressed on the host. On the GPU one warp takes each
   * page, at a small fraction of a core's speed, and the whole launch waits for the slowest.
   */
  private static final int MAX_ENGINE_PAGE_VALUES = 40_000;

  private static final int MAX_ENGINE_PAGE_BYTES = 2 << 20;

  /** Some rows that are on the engine. */
  record Part(LocatedPages pages, int rows) {}

  private final SparksReader spark;
  private final Decoder decoder;
  private final int rows;
  private final HostBuffers stored;
  private final List<ChunkPages> chunks = new ArrayList<>();
  private int sent;

  /** Reads it from the file. After an exception, here or later, the decoder must be closed. */
  RowGroup(FilePlan.Group group, List<ChunkFormat> formats, SparksReader spark, Decoder decoder)
      throws IOException {
    this.spark = spark;
    this.decoder = decoder;
    rows = group.rows();
    stored =
        new HostBuffers(
            decoder, group.chunks().stream().map(ColumnChunkMetaData::getTotalSize).toList());
    long start = System.nanoTime();
    byte[] block = new byte[(int) Math.min(READ_BYTES, stored.bytes())];
    for (int i = 0; i < formats.size(); i++) {
      ColumnChunkMetaData chunk = group.chunks().get(i);
      read(chunk.getStartingPos(), stored.get(i), block);
      String writer = spark.file().getFileMetaData().getCreatedBy();
      chunks.add(new ChunkPages(stored.get(i), chunk, formats.get(i), writer));
    }
    decoder.metrics().add(Metric.FILE_READ_TIME, System.nanoTime() - start);
  }

  boolean hasMore() {
    return sent < rows;
  }

  /** The next rows. Unless they are the last, they fill whole batches. */
  Part next() throws IOException {
    int count = rows - sent;
    while (!fits(count)) {
      if (count <= spark.batchRows()) {
        throw new Declined(Metric.FILES_OVER_BUDGET, "The pages of one batch are too large.");
      }
      count = Math.max(1, count / 2 / spark.batchRows()) * spark.batchRows();
    }
    List<Chunk> wanted = between(count);
    try (HostBuffers expanded = new HostBuffers(decoder, expandedBytes(wanted))) {
      List<Chunk> ready = new ArrayList<>();
      for (int i = 0; i < wanted.size(); i++) {
        ready.add(expand(wanted.get(i), chunks.get(i).codec(), expanded.get(i)));
      }
      LocatedPages pages = decoder.locate(new PageLayout(ready));
      sent += count;
      return new Part(pages, count);
    }
  }

  @Override
  public void close() {
    stored.close();
  }

  private void read(long position, Buffer target, byte[] block) throws IOException {
    SeekableInputStream input = spark.input();
    input.seek(position);
    for (long done = 0; done < target.size(); ) {
      int bytes = (int) Math.min(block.length, target.size() - done);
      input.readFully(block, 0, bytes);
      MemoryUtil.copyToMemory(block, 0, target.address() + done, bytes);
      done += bytes;
    }
  }

  private List<Chunk> between(int count) {
    return chunks.stream().map(chunk -> chunk.between(sent, sent + count)).toList();
  }

  /** Whether the next rows fit. A page needs the same device memory wherever it is decompressed. */
  private boolean fits(int count) {
    List<Chunk> wanted = between(count);
    return new PageLayout(wanted).fits(decoder.bytesForPages())
        && expandedBytes(wanted).stream().mapToLong(Long::longValue).sum()
            <= decoder.bytesForExpanding();
  }

  /** For each column, the size of the pages that the host decompresses. */
  private List<Long> expandedBytes(List<Chunk> wanted) {
    return IntStream.range(0, wanted.size())
        .mapToObj(
            i ->
                wanted.get(i).pages().stream()
                    .filter(page -> isForHost(page, chunks.get(i).codec()))
                    .mapToLong(page -> page.bodyStart() - page.start() + page.bodyBytes())
                    .sum())
        .toList();
  }

  private static boolean isForHost(Page page, CompressionCodecName codec) {
    return page.snappy()
        && (codec != CompressionCodecName.SNAPPY
            || page.values() > MAX_ENGINE_PAGE_VALUES
            || page.bodyBytes() > MAX_ENGINE_PAGE_BYTES);
  }

  private Chunk expand(Chunk chunk, CompressionCodecName codec, Buffer target) throws IOException {
    List<Page> pages = new ArrayList<>();
    long at = 0;
    for (Page page : chunk.pages()) {
      if (isForHost(page, codec)) {
        int size = page.bodyBytes();
        Page plain =
            new Page(page.kind(), page.values(), target, at, page.levelBytes(), size, size, false);
        long source = page.source().address();
        MemoryUtil.copyMemory(source + page.start(), target.address() + at, plain.bodyStart() - at);
        MemoryUtil.copyToMemory(body(page, codec), 0, target.address() + plain.bodyStart(), size);
        at = plain.bodyStart() + size;
        pages.add(plain);
      } else {
        pages.add(page);
      }
    }
    return new Chunk(chunk.format(), pages, chunk.skippedRows());
  }

  @SuppressWarnings("deprecation")
  private byte[] body(Page page, CompressionCodecName codec) throws IOException {
    byte[] compressed = new byte[page.storedBytes()];
    MemoryUtil.copyFromMemory(
        page.source().address() + page.bodyStart(), compressed, 0, compressed.length);
    byte[] body =
        spark
            .options()
            .getCodecFactory()
            .getDecompressor(codec)
            .decompress(BytesInput.from(compressed), page.bodyBytes())
            .toByteArray();
    if (body.length != page.bodyBytes()) {
      throw new RefusedPageException("A page has another size than its header says.");
    }
    return body;
  }
}
