package io.gpuscan.arrow.internal.parquet;

import io.gpuscan.arrow.internal.runtime.Buffer;
import io.gpuscan.arrow.internal.runtime.CudaLibrary;
import io.gpuscan.arrow.internal.runtime.CudaStream;
import io.gpuscan.arrow.internal.runtime.EngineStream;
import io.gpuscan.arrow.internal.runtime.SharedLibrary;
import io.gpuscan.arrow.internal.runtime.Struct;
import java.math.BigInteger;
import java.util.List;

/**
 * Calls the functions of {@code gpuscan/parquet.h}: those of the CUDA library, or in tests those of
 * its host build.
 */
public final class PageKernels {
  /** A page whose parts have their offsets in the engine's bytes. */
  record PlacedPage(Page page, int chunk, long firstPlace, long start, long body) {
    long stored() {
      return start + page.bodyStart() - page.start();
    }
  }

  /** The addresses are those of the column that its rows go to, or zero. */
  record PlacedChunk(
      Chunk chunk, long firstEntry, long firstPlace, long data, long validity, long offsets) {
    ChunkFormat format() {
      return chunk.format();
    }
  }

  /** The fields of a {@code gs_decoding}. */
  record Call(
      long bytes,
      long pages,
      int pageCount,
      long chunks,
      int chunkCount,
      long places,
      long scratch,
      int rows,
      long findings) {}

  private static PageKernels cuda;

  private final SharedLibrary library;
  private final Struct<PlacedPage> page;
  private final Struct<PlacedChunk> chunk;
  private final Struct<Call> call;

  /** Fails unless the library's structs are those that this class knows. */
  public PageKernels(SharedLibrary library) {
    this.library = library;
    page =
        Struct.<PlacedPage>named("gs_page")
            .word("chunk", PlacedPage::chunk)
            .word("kind", placed -> placed.page.kind().ordinal())
            .word("values", placed -> placed.page.values())
            .word("first_place", PlacedPage::firstPlace)
            .word("snappy", placed -> placed.page.snappy() ? placed.stored() : -1)
            .word("snappy_bytes", placed -> placed.page.storedBytes())
            .word("body", placed -> placed.page.snappy() ? placed.body : placed.stored())
            .word("body_bytes", placed -> placed.page.bodyBytes())
            .word("levels", placed -> placed.page.levelBytes() == Page.IN_BODY ? -1 : placed.start)
            .word("level_bytes", placed -> placed.page.levelBytes())
            .checkedIn(library);
    Struct<PlacedChunk> target =
        Struct.<PlacedChunk>named("gs_column")
            .word("type", placed -> placed.format().type().ordinal())
            .word("data", PlacedChunk::data)
            .word("validity", PlacedChunk::validity)
            .word("offsets", PlacedChunk::offsets)
            .checkedIn(library);
    chunk =
        Struct.<PlacedChunk>named("gs_chunk")
            .word("form", placed -> placed.format().form().ordinal())
            .word("width", placed -> placed.format().width())
            .flag("optional", placed -> placed.format().optional())
            .words("lowest", 2, placed -> words(placed.format().lowest()))
            .words("highest", 2, placed -> words(placed.format().highest()))
            .word("first_entry", PlacedChunk::firstEntry)
            .word("entries", placed -> placed.chunk.entries())
            .word("first_place", PlacedChunk::firstPlace)
            .struct("to", target, placed -> placed)
            .checkedIn(library);
    call =
        Struct.<Call>named("gs_decoding")
            .word("bytes", Call::bytes)
            .word("pages", Call::pages)
            .word("page_count", Call::pageCount)
            .word("chunks", Call::chunks)
            .word("chunk_count", Call::chunkCount)
            .word("places", Call::places)
            .word("scratch", Call::scratch)
            .word("rows", Call::rows)
            .word("findings", Call::findings)
            .checkedIn(library);
  }

  public static synchronized PageKernels cuda() {
    if (cuda == null) {
      cuda = new PageKernels(CudaLibrary.get());
    }
    return cuda;
  }

  Buffer sendPages(List<PlacedPage> pages, EngineStream stream) {
    return send(page.ofAll(pages), stream);
  }

  Buffer sendChunks(List<PlacedChunk> chunks, EngineStream stream) {
    return send(chunk.ofAll(chunks), stream);
  }

  void locateValues(Call decoding, EngineStream stream) {
    library.run("gs_locate_values", handle(stream), call.of(decoding));
  }

  void decodeValues(Call decoding, List<PlacedChunk> chunks, EngineStream stream) {
    try (Buffer workspace =
        stream.allocate(library.number("gs_decoding_workspace", (long) decoding.rows))) {
      library.run(
          "gs_decode_values",
          handle(stream),
          call.of(decoding),
          chunk.ofAll(chunks),
          workspace.address());
    }
  }

  void decodeText(Call decoding, PlacedChunk strings, EngineStream stream) {
    library.run("gs_decode_text", handle(stream), call.of(decoding), chunk.of(strings));
  }

  private static Buffer send(long[] words, EngineStream stream) {
    Buffer sent = stream.allocate(8L * words.length);
    stream.write(words, sent.address());
    return sent;
  }

  private static long handle(EngineStream stream) {
    return stream instanceof CudaStream device ? device.handle() : 0;
  }

  private static long[] words(BigInteger number) {
    return new long[] {number.longValue(), number.shiftRight(Long.SIZE).longValue()};
  }
}
