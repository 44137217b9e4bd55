package io.gpuscan.spark.internal.spill;

import io.gpuscan.arrow.internal.runtime.Buffer;
import io.gpuscan.arrow.internal.runtime.Memory;
import io.gpuscan.spark.internal.payload.Payload;
import io.gpuscan.spark.internal.resources.TaskScope;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.spark.unsafe.Platform;

/** Holds copies of payloads off the heap, in up to a quarter of a task's budget. */
public final class PayloadPages {
  private static final long MAX_PAGE_BYTES = 1 << 20;

  /**
   * It keeps this many pages even if Spark grants no memory, or each payload could cause a spill.
   */
  private static final int MIN_PAGES = 2;

  private final TaskScope scope;
  private final Supplier<Memory> source;
  private final long pageBytes;
  private final List<Buffer> pages = new ArrayList<>();
  private long usedInPage;
  private long held;
  private long reserved;
  private boolean refused;

  /**
   * @param source asked for each new page, so that the kind of memory can change as rows arrive
   */
  public PayloadPages(TaskScope scope, Supplier<Memory> source) {
    this.source = source;
    this.scope = scope;
    this.pageBytes = Math.min(MAX_PAGE_BYTES, scope.conf().taskBytes() / 32);
  }

  /**
   * Copies a payload, and returns a way to read the copy, which throws after {@link #free}. Empty
   * if there is no room.
   */
  public Optional<Supplier<Payload>> keep(Payload payload) {
    int size = payload.size();
    if (!hasRoom(size)) {
      return Optional.empty();
    }
    Buffer page = pages.get(pages.size() - 1);
    long at = usedInPage;
    usedInPage += size;
    Platform.copyMemory(payload.base(), payload.offset(), null, page.address() + at, size);
    return Optional.of(() -> new Payload(null, page.address() + at, size));
  }

  public void free() {
    pages.forEach(Buffer::close);
    pages.clear();
    scope.release(reserved);
    reserved = 0;
    held = 0;
    refused = false;
  }

  private boolean hasRoom(int bytes) {
    if (!pages.isEmpty() && usedInPage + bytes <= pages.get(pages.size() - 1).size()) {
      return true;
    }
    long size = Math.max(bytes, pageBytes);
    if (refused || held + size > scope.conf().taskBytes() / 4) {
      return false;
    }
    long granted = scope.reserveSpare(size);
    if (granted < size && pages.size() >= MIN_PAGES) {
      scope.release(granted);
      refused = true;
      return false;
    }
    reserved += granted;
    held += size;
    pages.add(source.get().allocate(size));
    usedInPage = 0;
    return true;
  }
}
