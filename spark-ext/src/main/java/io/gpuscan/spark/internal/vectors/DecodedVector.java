package io.gpuscan.spark.internal.vectors;

/**
 * One batch of a column of a {@link DecodedTable}. A map task takes such rows without reading them.
 */
public final class DecodedVector extends DeferredVector {
  private final DecodedTable table;
  private final int column;
  private final int from;
  private final int rows;

  /**
   * @param copy the vector that receives the values, if something reads them
   */
  public DecodedVector(DecodedTable table, int column, int from, int rows, BatchVector copy) {
    super(copy, () -> table.copy(column, from, rows, copy));
    this.table = table;
    this.column = column;
    this.from = from;
    this.rows = rows;
  }

  DecodedTable table() {
    return table;
  }

  int column() {
    return column;
  }

  int from() {
    return from;
  }

  boolean endsTable() {
    return from + rows == table.rows();
  }
}
