package io.gpuscan.spark.internal.vectors;

import java.util.Iterator;
import java.util.List;
import java.util.NoSuchElementException;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarBatch;

/**
 * The input of a map task, of which some batches may have their columns on an engine. It hands the
 * others to a {@link TableReader}, and gathers those for {@link DecodedRows}.
 */
public final class DecodedInput {
  /**
   * Where the columns of a batch come from.
   *
   * @param sources for each of the window's columns that is in the table, the table's column
   */
  record Source(DecodedTable table, SortedMap<Integer, Integer> sources) {}

  private final List<Expression> columns;
  private final Iterator<?> input;
  private final boolean enabled;

  /** A row or a batch that was taken from the input but not yet handed on, or null. */
  private Object next;

  private Source source;

  /**
   * The columns are bound to the input. Unless it is enabled, every batch counts as one on the
   * host.
   */
  public DecodedInput(List<Expression> columns, Iterator<?> input, boolean enabled) {
    this.columns = columns;
    this.input = input;
    this.enabled = enabled && columns.stream().allMatch(Expression::deterministic);
  }

  /** This moves the input on, so whatever was taken before must have been read. */
  public boolean isOnEngine() {
    return peek() && source != null;
  }

  /** The rows and batches up to the next that is on an engine. Later it may have more again. */
  public Iterator<Object> onHost() {
    return takingWhile(() -> peek() && source == null, item -> {});
  }

  /** That of the next batch, which must be on an engine. */
  Source source() {
    return source;
  }

  /** Looks at the input only when it is asked whether it has more. */
  Iterator<Object> takingWhile(BooleanSupplier condition, Consumer<Object> listener) {
    return new Iterator<>() {
      @Override
      public boolean hasNext() {
        return condition.getAsBoolean();
      }

      @Override
      public Object next() {
        if (!hasNext()) {
          throw new NoSuchElementException();
        }
        Object taken = next;
        next = null;
        listener.accept(taken);
        return taken;
      }
    };
  }

  /** The vector of a column that a source has. */
  ColumnVector vector(ColumnarBatch batch, int column) {
    return batch.column(((BoundReference) columns.get(column)).ordinal());
  }

  private boolean peek() {
    if (next == null && input.hasNext()) {
      next = input.next();
      source = enabled && next instanceof ColumnarBatch batch ? sourceOf(batch) : null;
    }
    return next != null;
  }

  /** Our filters select the same rows of all the columns that they pass on. */
  private Source sourceOf(ColumnarBatch batch) {
    SortedMap<Integer, Integer> sources = new TreeMap<>();
    DecodedTable table = null;
    for (int i = 0; i < columns.size(); i++) {
      if (columns.get(i) instanceof BoundReference
          && SelectedVector.unselected(vector(batch, i)) instanceof DecodedVector decoded) {
        sources.put(i, decoded.column());
        table = decoded.table();
      }
    }
    return table == null ? null : new Source(table, sources);
  }
}
