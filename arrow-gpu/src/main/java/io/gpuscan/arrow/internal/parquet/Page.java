package io.gpuscan.arrow.internal.parquet;

import io.gpuscan.arrow.internal.runtime.Buffer;

/**
 * One page in host memory. Its bytes are not trusted, but they must lie within the buffer.
 *
 * @param values its rows, or the entries of a dictionary
 * @param start where it starts in the source: first its levels, if they are apart, and then its
 *     body
 * @param levelBytes the length of the definition levels of a version 2 page, or {@link #IN_BODY}
 * @param storedBytes the length of the body in the source
 * @param bodyBytes its length when it is not compressed
 */
public record Page(
    Kind kind,
    int values,
    Buffer source,
    long start,
    int levelBytes,
    int storedBytes,
    int bodyBytes,
    boolean snappy) {
  public static final int IN_BODY = -1;

  /** In the order of {@code gs_page_kind}. */
  public enum Kind {
    DICTIONARY,
    PLAIN,
    INDICES,
    RUNS_OF_BOOLEANS
  }

  public Page {
    if (values < 0
        || start < 0
        || levelBytes < IN_BODY
        || storedBytes < 0
        || bodyBytes < 0
        || (!snappy && storedBytes != bodyBytes)
        || start + Math.max(0, levelBytes) + storedBytes > source.size()) {
      throw new RefusedPageException("A page has impossible sizes.");
    }
  }

  public long bodyStart() {
    return start + Math.max(0, levelBytes);
  }

  long end() {
    return bodyStart() + storedBytes;
  }
}
