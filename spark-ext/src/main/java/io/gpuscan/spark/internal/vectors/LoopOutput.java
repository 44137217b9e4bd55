package io.gpuscan.spark.internal.vectors;

import io.gpuscan.spark.internal.interop.Pull;
import io.gpuscan.sql.internal.interop.Scala;
import java.io.IOException;
import java.io.Serializable;
import java.util.Iterator;
import java.util.List;
import java.util.function.Supplier;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarBatch;

/**
 * Makes batches of what a {@link RowLoop} keeps and computes. A column that only passes through is
 * neither read nor copied.
 *
 * @param sources for each column, the input's column that it is, or {@link #COMPUTED}
 * @param computed the types of the computed columns, none of which is nested
 */
public record LoopOutput(List<Integer> sources, List<DataType> computed) implements Serializable {
  public static final int COMPUTED = -1;

  /**
   * Each batch of the input gives at least one, which may be empty. A result is good until the next
   * is asked for. The input is not touched before then, so {@code input_file_name} still names the
   * file of the batch.
   */
  public Iterator<ColumnarBatch> of(Iterator<ColumnarBatch> input, RowLoop loop) {
    KeptRows kept = new KeptRows(computed);
    return new Pull<>(
        new Supplier<>() {
          private ColumnarBatch batch;
          private int next;

          @Override
          public ColumnarBatch get() {
            if (batch == null || next == batch.numRows()) {
              if (!input.hasNext()) {
                return null;
              }
              batch = input.next();
              next = 0;
            }
            kept.reset(batch.numRows() - next);
            try {
              next = loop.run(batch, next, kept);
            } catch (IOException failure) {
              throw Scala.raise(failure);
            }
            return assemble(batch, kept);
          }
        });
  }

  /** For an output that has every row of its input, and no computed column. */
  public ColumnarBatch pick(ColumnarBatch batch) {
    return new ColumnarBatch(
        sources.stream().map(batch::column).toArray(ColumnVector[]::new), batch.numRows());
  }

  private ColumnarBatch assemble(ColumnarBatch batch, KeptRows kept) {
    boolean keptAll = kept.count() == batch.numRows();
    ColumnVector[] vectors = new ColumnVector[sources.size()];
    for (int i = 0, next = 0; i < vectors.length; i++) {
      if (sources.get(i) == COMPUTED) {
        vectors[i] = kept.computed(next++);
      } else {
        ColumnVector whole = batch.column(sources.get(i));
        vectors[i] = keptAll ? whole : kept.select(whole);
      }
    }
    return new ColumnarBatch(vectors, kept.count());
  }
}
