package io.gpuscan.arrow.internal.frame;

import io.gpuscan.arrow.internal.shim.MemoryUtil;

/**
 * Where a kernel notes the first row whose result is an error. Rows outside the range belong to
 * other tasks, and do not count.
 *
 * @param slot the address of a word in engine memory, which ends up holding the lowest such row
 */
public record Watch(long from, long to, long slot) {
  /**
   * Notes an error at a row. Only the CPU engine may call this, since it writes the slot directly.
   */
  public void note(long row) {
    if (row >= from && row < to && row < MemoryUtil.getLong(slot)) {
      MemoryUtil.putLong(slot, row);
    }
  }
}
