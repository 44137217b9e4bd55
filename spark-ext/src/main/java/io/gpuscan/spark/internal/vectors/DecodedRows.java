package io.gpuscan.spark.internal.vectors;

import io.gpuscan.arrow.internal.column.Column;
import io.gpuscan.arrow.internal.column.ColumnType;
import io.gpuscan.arrow.internal.column.Table;
import io.gpuscan.arrow.internal.column.TableBuilder;
import io.gpuscan.arrow.internal.column.Workspace;
import io.gpuscan.arrow.internal.function.ValueGather;
import io.gpuscan.arrow.internal.runtime.Engine;
import io.gpuscan.arrow.internal.runtime.EngineStream;
import io.gpuscan.arrow.internal.runtime.Memory;
import io.gpuscan.arrow.internal.shim.MemoryUtil;
import io.gpuscan.spark.internal.resources.TaskScope;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.apache.spark.unsafe.Platform;

/**
 * Gathers a map task's rows from batches whose columns are on an engine. Of those columns it notes
 * only which rows have passed the filters. The others, such as computed keys, are copied on the
 * host.
 */
public final class DecodedRows {
  private final DecodedInput input;
  private final List<Expression> columns;
  private final List<ColumnType> types;
  private final int partition;
  private final TaskScope scope;

  private DecodedInput.Source source;
  private Set<Integer> decodedColumns = Set.of();
  private TableBuilder others;
  private TableReader reader;

  /**
   * The numbers of the kept rows in the decoded table. While no row has been dropped they are just
   * 0, 1, 2 and so on, and are not written.
   */
  private Column positions;

  private int capacity;
  private int listed;
  private boolean hasGaps;
  private boolean tableEnded;
  private long reserved;

  /** The columns are bound to the input, and have these types. */
  public DecodedRows(
      DecodedInput input,
      List<Expression> columns,
      List<ColumnType> types,
      int partition,
      TaskScope scope) {
    this.input = input;
    this.columns = columns;
    this.types = types;
    this.partition = partition;
    this.scope = scope;
  }

  /** Whether {@link #fill} must be called again before anything else is taken from the input. */
  public boolean isInBatch() {
    return reader != null && reader.isInBatch();
  }

  /**
   * Forgets the rows so far, and reads more. It stops at the end of a decoded table, since asking
   * for another batch would free that. Unless {@link #isInBatch}, the input's next batch must be on
   * an engine.
   *
   * @return how many rows it now has, which may be none
   */
  public int fill() {
    if (isInBatch()) {
      keepUnreadPositions();
    } else {
      start(input.source());
    }
    others.clear();
    reader.fill();
    return others.rows();
  }

  /** Where the decoded table is. */
  public Engine engine() {
    return source.table().engine();
  }

  /**
   * The rows, as a table for the kernels of its own engine or of the CPU engine.
   *
   * @param scratch memory of the stream
   */
  public Table table(Engine engine, EngineStream stream, Workspace scratch) {
    int rows = others.rows();
    boolean whole = rows == source.table().rows();
    if (!whole) {
      writeFirstPositions();
    }
    Column picked = whole ? null : positions.asInput(rows).uploadTo(stream);
    ValueGather gather = new ValueGather(stream, scratch);
    Iterator<Column> copied = others.table().uploadTo(stream).columns().iterator();
    List<Column> all = new ArrayList<>();
    for (int i = 0; i < columns.size(); i++) {
      if (decodedColumns.contains(i)) {
        Column column = source.table().column(source.sources().get(i), engine);
        all.add(whole ? column : gather.rows(column, picked, rows));
      } else {
        all.add(copied.next());
      }
    }
    return new Table(all, rows);
  }

  private void start(DecodedInput.Source next) {
    source = next;
    listed = 0;
    hasGaps = false;
    tableEnded = false;
    if (next.table().rows() > capacity || !next.sources().keySet().equals(decodedColumns)) {
      decodedColumns = next.sources().keySet();
      allocate(next.table().rows() + next.table().rows() / 8);
    }
  }

  private void allocate(int rows) {
    if (others != null) {
      others.close();
      positions.close();
      scope.release(reserved);
    }
    List<Integer> copied =
        IntStream.range(0, columns.size())
            .filter(i -> !decodedColumns.contains(i))
            .boxed()
            .toList();
    List<ColumnType> copiedTypes = copied.stream().map(types::get).toList();
    long rowBytes = copiedTypes.stream().mapToLong(ColumnType::width).sum();
    long bytes = scope.conf().taskBytes() / 16;
    int fitting = (int) Math.max(1, Math.min(rows, bytes / Math.max(1, rowBytes)));
    Memory host = scope.memory(engine());
    capacity = rows;
    reserved = scope.reserveSpare(fitting * rowBytes + (long) Long.BYTES * rows);
    positions = Column.allocate(host, ColumnType.INT64, rows, false, 0);
    others = new TableBuilder(host, copiedTypes, fitting);
    reader =
        new TableReader(
            copied.stream().map(columns::get).toList(),
            input.takingWhile(
                () -> !tableEnded && input.isOnEngine() && input.source().equals(source),
                batch -> list((ColumnarBatch) batch)),
            partition,
            others,
            bytes);
  }

  private void list(ColumnarBatch batch) {
    ColumnVector vector = input.vector(batch, source.sources().firstKey());
    DecodedVector decoded = (DecodedVector) SelectedVector.unselected(vector);
    int[] kept = SelectedVector.rowsOf(vector);
    int count = batch.numRows();
    if (hasGaps || kept != null || decoded.from() != listed) {
      writeFirstPositions();
      long target = positions.address(listed);
      for (int i = 0; i < count; i++) {
        Platform.putLong(null, target + 8L * i, decoded.from() + (kept == null ? i : kept[i]));
      }
    }
    listed += count;
    tableEnded = decoded.endsTable();
  }

  private void writeFirstPositions() {
    for (int row = 0; !hasGaps && row < listed; row++) {
      positions.setWord(row, row);
    }
    hasGaps = true;
  }

  /**
   * The last fill ended in the middle of a batch, whose rows were all listed. Keeps the unread
   * ones.
   */
  private void keepUnreadPositions() {
    writeFirstPositions();
    listed -= others.rows();
    MemoryUtil.copyMemory(positions.address(others.rows()), positions.data(), 8L * listed);
  }
}
