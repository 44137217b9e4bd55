package io.gpuscan.arrow.internal.column;

import io.gpuscan.arrow.internal.runtime.Buffer;
import io.gpuscan.arrow.internal.shim.MemoryUtil;

/** One of a column's arrays of bytes: absent, in a buffer, or paged. */
public final class Region {
  static final Region ABSENT = new Region(Buffer.borrowed(0, 0));

  private final Buffer buffer;
  private final long address;
  private final Pager.Pages pages;

  Region(Buffer buffer) {
    this.buffer = buffer;
    address = buffer.address();
    pages = null;
  }

  Region(Pager.Pages pages) {
    this.pages = pages;
    buffer = ABSENT.buffer;
    address = 0;
  }

  /** Zero unless it is in a buffer. */
  long address() {
    return address;
  }

  /** Zero unless it is in a buffer. */
  long size() {
    return buffer.size();
  }

  /**
   * The address at which to read one value. The value must be aligned, so that it lies in one page.
   */
  long forRead(long offset) {
    return pages == null ? address + offset : pages.at(offset, false);
  }

  long forWrite(long offset) {
    return pages == null ? address + offset : pages.at(offset, true);
  }

  /** Passes a range of bytes to a sink: in one call, or in one for each page if it is paged. */
  public void read(long offset, long bytes, Sink sink) {
    for (long done = 0; done < bytes; ) {
      long part = contiguous(offset + done, bytes - done);
      sink.accept(forRead(offset + done), done, part);
      done += part;
    }
  }

  /** Copies from memory that is not paged. */
  void write(long offset, long source, long bytes) {
    for (long done = 0; done < bytes; ) {
      long part = contiguous(offset + done, bytes - done);
      MemoryUtil.copyMemory(source + done, forWrite(offset + done), part);
      done += part;
    }
  }

  void close() {
    if (pages != null) {
      pages.close();
    } else if (address != 0) {
      buffer.close();
    }
  }

  private long contiguous(long offset, long bytes) {
    return pages == null ? bytes : Math.min(bytes, pages.contiguous(offset));
  }

  /** Takes part of a range. */
  public interface Sink {
    void accept(long address, long offsetInRange, long bytes);
  }
}
