package io.gpuscan.spark.internal.parquet;

import io.gpuscan.arrow.internal.parquet.Chunk;
import io.gpuscan.arrow.internal.parquet.ChunkFormat;
import io.gpuscan.arrow.internal.parquet.Page;
import io.gpuscan.arrow.internal.parquet.RefusedPageException;
import io.gpuscan.arrow.internal.runtime.Buffer;
import io.gpuscan.arrow.internal.shim.MemoryUtil;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.parquet.bytes.ByteBufferInputStream;
import org.apache.parquet.format.DataPageHeader;
import org.apache.parquet.format.DataPageHeaderV2;
import org.apache.parquet.format.DictionaryPageHeader;
import org.apache.parquet.format.Encoding;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.Statistics;
import org.apache.parquet.format.Util;
import org.apache.parquet.format.converter.ParquetMetadataConverter;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;

/** The pages of one column chunk in host memory, as parquet-java reads their headers. */
final class ChunkPages {
  /** No writer makes such pages, so a header that claims more gets no memory for it. */
  private static final int MAX_PAGE_BYTES = 256 << 20;

  private static final int MAX_PAGE_VALUES = 1 << 26;

  private final Buffer bytes;
  private final ColumnChunkMetaData chunk;
  private final ChunkFormat format;
  private final String writer;

  /** Here {@link Page#snappy} means compressed, by whatever codec the chunk has. */
  private final List<Page> pages = new ArrayList<>();

  private Page dictionary;

  /**
   * Reads all the headers, as Spark does before it gives any row of a row group.
   *
   * @param writer the footer's name for the program that wrote the file
   */
  ChunkPages(Buffer bytes, ColumnChunkMetaData chunk, ChunkFormat format, String writer)
      throws IOException {
    this.bytes = bytes;
    this.chunk = chunk;
    this.format = format;
    this.writer = writer;
    ByteBufferInputStream input =
        ByteBufferInputStream.wrap(MemoryUtil.directBuffer(bytes.address(), (int) bytes.size()));
    long rows = 0;
    while (rows < chunk.getValueCount()) {
      PageHeader header = Util.readPageHeader(input);
      Page page = page(header, input.position());
      require(page.bodyBytes() <= MAX_PAGE_BYTES && page.values() <= MAX_PAGE_VALUES, "is huge");
      if (page.kind() == Page.Kind.DICTIONARY) {
        require(dictionary == null && pages.isEmpty(), "is a dictionary out of place");
        dictionary = page;
      } else {
        require(page.values() > 0, "has no rows");
        pages.add(page);
        rows += page.values();
      }
      input.skipFully(header.getCompressed_page_size());
    }
    require(rows == chunk.getValueCount(), "has more rows than its row group");
  }

  CompressionCodecName codec() {
    return chunk.getCodec();
  }

  /** The dictionary, and the pages that have any of some rows. */
  Chunk between(int from, int to) {
    List<Page> wanted = new ArrayList<>();
    Optional.ofNullable(dictionary).ifPresent(wanted::add);
    int skipped = 0;
    int start = 0;
    for (Page page : pages) {
      if (start < to && start + page.values() > from) {
        wanted.add(page);
        skipped = start <= from ? from - start : skipped;
      }
      start += page.values();
    }
    return new Chunk(format, wanted, skipped);
  }

  private Page page(PageHeader header, long start) {
    int stored = header.getCompressed_page_size();
    int plain = header.getUncompressed_page_size();
    boolean compressed = codec() != CompressionCodecName.UNCOMPRESSED;
    require(header.getType() != null, "has no type");
    switch (header.getType()) {
      case DICTIONARY_PAGE -> {
        DictionaryPageHeader entries = header.getDictionary_page_header();
        Encoding encoding = entries.getEncoding();
        require(
            (encoding == Encoding.PLAIN || encoding == Encoding.PLAIN_DICTIONARY) && !isBoolean(),
            "is another kind of dictionary");
        return new Page(
            Page.Kind.DICTIONARY,
            entries.getNum_values(),
            bytes,
            start,
            Page.IN_BODY,
            stored,
            plain,
            compressed);
      }
      case DATA_PAGE -> {
        DataPageHeader data = header.getData_page_header();
        require(
            !format.optional() || data.getDefinition_level_encoding() == Encoding.RLE,
            "has levels in an old encoding");
        check(data.getStatistics());
        return new Page(
            kind(data.getEncoding()),
            data.getNum_values(),
            bytes,
            start,
            Page.IN_BODY,
            stored,
            plain,
            compressed);
      }
      case DATA_PAGE_V2 -> {
        return version2(header.getData_page_header_v2(), start, stored, plain, compressed);
      }
      default -> throw new RefusedPageException("A page has the type " + header.getType() + ".");
    }
  }

  /** A page of version 2, whose levels are never compressed, and whose body may not be either. */
  private Page version2(
      DataPageHeaderV2 data, long start, int stored, int plain, boolean hasCodec) {
    int repetitions = data.getRepetition_levels_byte_length();
    int definitions = data.getDefinition_levels_byte_length();
    long levels = (long) repetitions + definitions;
    require(
        repetitions >= 0 && definitions >= 0 && levels <= Math.min(stored, plain),
        "is shorter than its levels");
    check(data.getStatistics());
    return new Page(
        kind(data.getEncoding()),
        data.getNum_values(),
        bytes,
        start + repetitions,
        definitions,
        stored - (int) levels,
        plain - (int) levels,
        hasCodec && data.isIs_compressed() && (stored > levels || plain > levels));
  }

  private Page.Kind kind(Encoding encoding) {
    if (encoding == Encoding.RLE_DICTIONARY || encoding == Encoding.PLAIN_DICTIONARY) {
      require(dictionary != null, "lacks its dictionary");
      return Page.Kind.INDICES;
    }
    if (encoding == Encoding.RLE && isBoolean()) {
      return Page.Kind.RUNS_OF_BOOLEANS;
    }
    require(encoding == Encoding.PLAIN, "has the encoding " + encoding);
    return Page.Kind.PLAIN;
  }

  /** We do not use a page's statistics, but Spark fails on damaged ones, and so must we. */
  private void check(Statistics statistics) {
    if (statistics != null) {
      new ParquetMetadataConverter()
          .fromParquetStatistics(writer, statistics, chunk.getPrimitiveType());
    }
  }

  private boolean isBoolean() {
    return format.form() == ChunkFormat.Form.BOOLEAN;
  }

  private static void require(boolean sound, String otherwise) {
    if (!sound) {
      throw new RefusedPageException("A page " + otherwise + ".");
    }
  }
}
