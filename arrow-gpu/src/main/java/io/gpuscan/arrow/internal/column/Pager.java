package io.gpuscan.arrow.internal.column;

import io.gpuscan.arrow.internal.runtime.Buffer;
import io.gpuscan.arrow.internal.runtime.Memory;
import io.gpuscan.arrow.internal.shim.MemoryUtil;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.function.Supplier;

/**
 * Memory of any size, held in a fixed number of slots and paged to a disk. Kernels run over it as
 * over plain memory, which is how a key too large for its task is evaluated.
 */
public final class Pager implements AutoCloseable {
  private static final int MIN_SLOTS = 64;
  private static final int MIN_PAGE_BYTES = 512;
  private static final int MAX_PAGE_BYTES = 16 << 10;

  /** Where evicted pages go. */
  public interface Disk extends AutoCloseable {
    /** Stores a page, and returns a supplier that reads it back. */
    Supplier<byte[]> write(byte[] page);

    @Override
    void close();
  }

  private final Disk disk;
  private final Buffer memory;
  private final long base;
  private final int pageBytes;
  private final int pageShift;
  private final Pages[] owners;
  private final int[] pageOf;
  private final boolean[] dirty;
  private final boolean[] recent;
  private int hand;

  /** Takes over the disk, and allocates about {@code bytes} from the source for its slots. */
  public Pager(Memory source, long bytes, Disk disk) {
    this.disk = disk;
    pageBytes =
        (int) Math.max(MIN_PAGE_BYTES, Math.min(MAX_PAGE_BYTES, Long.highestOneBit(bytes / 256)));
    pageShift = Integer.numberOfTrailingZeros(pageBytes);
    int slots = (int) Math.max(MIN_SLOTS, bytes / pageBytes);
    memory = source.allocate((long) slots * pageBytes);
    base = memory.address();
    owners = new Pages[slots];
    pageOf = new int[slots];
    dirty = new boolean[slots];
    recent = new boolean[slots];
  }

  public long bytes() {
    return memory.size();
  }

  @Override
  public void close() {
    Arrays.stream(owners).filter(Objects::nonNull).forEach(Pages::close);
    memory.close();
    disk.close();
  }

  /** The clock algorithm: the first slot that has not been used since the hand last passed it. */
  private int freeSlot() {
    while (owners[hand] != null && recent[hand]) {
      recent[hand] = false;
      hand = (hand + 1) % owners.length;
    }
    int slot = hand;
    hand = (hand + 1) % owners.length;
    if (owners[slot] != null) {
      owners[slot].evict(slot);
    }
    return slot;
  }

  private long address(int slot) {
    return base + ((long) slot << pageShift);
  }

  /**
   * An array of bytes of unlimited length. An address that it gives is valid only until the pager's
   * next use, which may evict that page.
   */
  final class Pages {
    private final byte blank;
    private final List<Supplier<byte[]>> stored = new ArrayList<>();

    /** For each page, one more than its slot, or zero. */
    private int[] slots = new int[0];

    /** Bytes that were never written have the blank value. */
    Pages(byte blank) {
      this.blank = blank;
    }

    long at(long offset, boolean writes) {
      int page = (int) (offset >>> pageShift);
      int slot = page < slots.length && slots[page] != 0 ? slots[page] - 1 : load(page);
      recent[slot] = true;
      dirty[slot] |= writes;
      return address(slot) + (offset & pageBytes - 1);
    }

    /** How many bytes from an offset lie in its page. */
    int contiguous(long offset) {
      return pageBytes - (int) (offset & pageBytes - 1);
    }

    void close() {
      Arrays.stream(slots).filter(slot -> slot != 0).forEach(slot -> owners[slot - 1] = null);
      slots = new int[0];
      stored.clear();
    }

    private int load(int page) {
      if (memory.isClosed()) {
        throw new IllegalStateException("A paged column was used after its close.");
      }
      if (page >= slots.length) {
        slots = Arrays.copyOf(slots, Math.max(page + 1, 2 * slots.length));
        stored.addAll(Collections.nCopies(slots.length - stored.size(), null));
      }
      int slot = freeSlot();
      if (stored.get(page) == null) {
        MemoryUtil.setMemory(address(slot), pageBytes, blank);
      } else {
        MemoryUtil.copyToMemory(stored.get(page).get(), 0, address(slot), pageBytes);
      }
      owners[slot] = this;
      pageOf[slot] = page;
      dirty[slot] = false;
      slots[page] = slot + 1;
      return slot;
    }

    private void evict(int slot) {
      if (dirty[slot]) {
        byte[] page = new byte[pageBytes];
        MemoryUtil.copyFromMemory(address(slot), page, 0, pageBytes);
        stored.set(pageOf[slot], disk.write(page));
      }
      slots[pageOf[slot]] = 0;
      owners[slot] = null;
    }
  }
}
