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
 * The input of a map task, in which some batches may have their columns on an engine. Those go to
 * {@link DecodedRows}, and everything else goes to a {@link TableReader}.
 */
public final class DecodedInput {
  /**
   * Where the columns of a batch come from.
   *
   * @param sources maps each of the window's columns that was decoded to its index in the table
   */
  record Source(DecodedTable table, SortedMap<Integer, Integer> sources) {}

  private final List<Expression> columns;
  private final Iterator<?> input;
  private final boolean enabled;

  /** A row or a batch that was taken from the input but not yet handed on, or null. */
  private Object next;

  private Source source;

  /**
   * @param columns bound to the input
   * @param enabled false to treat every batch as if it were on the host
   */
  public DecodedInput(List<Expression> columns, Iterator<?> input, boolean enabled) {
    this.columns = columns;
    this.input = input;
    this.enabled = enabled && columns.stream().allMatch(Expression::deterministic);
  }

  /**
   * Whether the next batch is on an engine. Looking advances the input, which invalidates the last
   * batch, so finish reading that first.
   */
  public boolean isOnEngine() {
    return peek() && source != null;
  }

  /**
   * The rows and batches before the next one that is on an engine. Once that has been taken, the
   * same iterator may have more.
   */
  public Iterator<Object> onHost() {
    return takingWhile(() -> peek() && source == null, item -> {});
  }

  /** Where the next batch comes from. It must be on an engine. */
  Source source() {
    return source;
  }

  /**
   * Takes items while a condition holds. It never reads ahead, which would invalidate the last
   * batch.
   */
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

  /** A batch's vector for one of the window's columns, which must be a plain reference. */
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

  /**
   * Finds a batch's decoded columns, or null if it has none. It can look through our filters,
   * because they select the same rows of every column.
   */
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
