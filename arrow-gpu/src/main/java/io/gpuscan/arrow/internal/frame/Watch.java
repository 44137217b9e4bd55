package io.gpuscan.arrow.internal.frame;

import io.gpuscan.arrow.internal.shim.MemoryUtil;

/**
 * Where a kernel notes the first row whose result is an error. Rows outside the range belong to
 * other tasks, and do not count.
 *
 * @param slot an address in engine memory, whose word the kernel lowers to that row
 */
public record Watch(long from, long to, long slot) {
  /** On the CPU engine. */
  public void note(long row) {
    if (row >= from && row < to && row < MemoryUtil.getLong(slot)) {
      MemoryUtil.putLong(slot, row);
    }
  }
}
