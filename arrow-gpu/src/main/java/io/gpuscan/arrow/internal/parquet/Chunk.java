package io.gpuscan.arrow.internal.parquet;

import java.util.List;

/**
 * Some pages of one column.
 *
 * @param pages the dictionary if there is one, and then pages of consecutive rows
 * @param skippedRows how many of those rows come before the first that is wanted
 */
public record Chunk(ChunkFormat format, List<Page> pages, int skippedRows) {
  int entries() {
    return pages.get(0).kind() == Page.Kind.DICTIONARY ? pages.get(0).values() : 0;
  }

  long values() {
    return pages.stream().mapToLong(Page::values).sum();
  }
}
