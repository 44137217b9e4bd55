package io.gpuscan.arrow.internal.column;

import io.gpuscan.arrow.internal.runtime.EngineStream;
import io.gpuscan.arrow.internal.runtime.Memory;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Makes columns in one kind of memory, and owns them. A column may also be closed sooner. */
public final class Workspace implements AutoCloseable {
  private final Memory memory;
  private final Pager pager;
  private final List<Column> columns = new ArrayList<>();

  private Workspace(Memory memory, Pager pager) {
    this.memory = memory;
    this.pager = pager;
  }

  public static Workspace in(Memory memory) {
    return new Workspace(memory, null);
  }

  /** It owns the pager too. */
  public static Workspace pagedBy(Pager pager) {
    return new Workspace(null, pager);
  }

  /** Of fixed width, and uninitialised. */
  public Column allocate(ColumnType type, long rows, boolean nullable) {
    return allocate(type, rows, nullable, 0);
  }

  /** Only a BYTES column needs the total length of its values. */
  public Column allocate(ColumnType type, long rows, boolean nullable, long valueBytes) {
    Column column =
        pager != null
            ? Column.paged(pager, type, nullable)
            : Column.allocate(memory, type, rows, nullable, valueBytes);
    columns.add(column);
    return column;
  }

  /** A column of 64-bit integers with no NULLs, such as positions. */
  public Column words(long rows) {
    return allocate(ColumnType.INT64, rows, false);
  }

  public Column allocateLike(Column model, long rows) {
    return allocate(model.type(), rows, model.isNullable(), model.dataBytes());
  }

  /** Queues a copy of a column from an engine's memory. */
  public Column download(Column column, long rows, EngineStream stream) {
    Column copy = allocateLike(column, rows);
    column.copyTo(copy, stream);
    return copy;
  }

  /** Becomes the owner of a column that was made elsewhere. */
  public void adopt(Column column) {
    columns.add(column);
  }

  /**
   * Makes another workspace the owner of the wanted columns. If a wanted column is a view, the
   * column behind it is handed over. None may be paged.
   */
  public void handOver(Stream<Column> wanted, Workspace heir) {
    Set<Long> addresses = wanted.map(Column::data).collect(Collectors.toSet());
    columns.stream().filter(column -> addresses.contains(column.data())).forEach(heir::adopt);
    columns.removeIf(column -> addresses.contains(column.data()));
  }

  public boolean isPaged() {
    return pager != null;
  }

  @Override
  public void close() {
    columns.forEach(Column::close);
    columns.clear();
    if (pager != null) {
      pager.close();
    }
  }
}
