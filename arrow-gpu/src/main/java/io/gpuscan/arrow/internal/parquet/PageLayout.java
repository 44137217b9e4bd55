package io.gpuscan.arrow.internal.parquet;

import io.gpuscan.arrow.internal.parquet.PageKernels.PlacedPage;
import io.gpuscan.arrow.internal.runtime.Buffer;
import java.util.ArrayList;
import java.util.List;

/**
 * Says where some pages go in one block of engine memory: first as they are stored, and then the
 * bodies that are decompressed there. Making it takes no such memory.
 */
public final class PageLayout {
  /** A place has 31 bits for an offset. */
  private static final long MAX_BYTES = Integer.MAX_VALUE - (1 << 20);

  /** Pages travel in one copy if no more than this lies between them, as a header does. */
  private static final long MAX_GAP_BYTES = 4 << 10;

  private static final int ALIGNMENT = 16;

  /** A range of a host buffer, and its offset on the engine. */
  record Copy(Buffer source, long from, long to, long target) {}

  private final List<Chunk> chunks;
  private final List<Copy> copies = new ArrayList<>();
  private final List<PlacedPage> pages = new ArrayList<>();
  private final long[] firstPlaces;
  private long bytes;
  private long places;

  public PageLayout(List<Chunk> chunks) {
    this.chunks = chunks;
    firstPlaces = new long[chunks.size()];
    List<Long> starts = chunks.stream().flatMap(c -> c.pages().stream()).map(this::store).toList();
    for (int chunk = 0; chunk < chunks.size(); chunk++) {
      firstPlaces[chunk] = places;
      for (Page page : chunks.get(chunk).pages()) {
        align();
        pages.add(new PlacedPage(page, chunk, places, starts.get(pages.size()), bytes));
        bytes += page.snappy() ? page.bodyBytes() : 0;
        places += page.values();
      }
    }
  }

  /** Whether {@link LocatedPages} would keep within so much engine memory. */
  public boolean fits(long engineBytes) {
    return bytes <= MAX_BYTES && bytes + 2L * Integer.BYTES * places <= engineBytes;
  }

  List<Chunk> chunks() {
    return chunks;
  }

  List<Copy> copies() {
    return copies;
  }

  List<PlacedPage> pages() {
    return pages;
  }

  long bytes() {
    return bytes;
  }

  long places() {
    return places;
  }

  /** That of its dictionary, if it has one. */
  long firstPlace(int chunk) {
    return firstPlaces[chunk];
  }

  /** Returns the offset of the page's start. */
  private long store(Page page) {
    Copy last = copies.isEmpty() ? null : copies.get(copies.size() - 1);
    boolean follows =
        last != null
            && last.source == page.source()
            && page.start() >= last.to
            && page.start() - last.to <= MAX_GAP_BYTES;
    Copy copy;
    if (follows) {
      copy = new Copy(last.source, last.from, page.end(), last.target);
      copies.set(copies.size() - 1, copy);
    } else {
      align();
      copy = new Copy(page.source(), page.start(), page.end(), bytes);
      copies.add(copy);
    }
    bytes = copy.target + copy.to - copy.from;
    return copy.target + page.start() - copy.from;
  }

  private void align() {
    bytes += -bytes & ALIGNMENT - 1;
  }
}
