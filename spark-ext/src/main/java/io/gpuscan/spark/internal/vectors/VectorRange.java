package io.gpuscan.spark.internal.vectors;

import org.apache.spark.sql.vectorized.ColumnVector;

/**
 * A range of a batch's column, as the rows of the vector that holds its values. It lists the values
 * and the NULLs apart, so that a loop over either has no branch that the data makes unpredictable.
 *
 * <p>A position counts from the start of the range, and a row is one of the vector's.
 */
final class VectorRange {
  private ColumnVector vector;

  /** The rows of the vector that a filter kept, or null for all. */
  private int[] selected;

  private int from;
  private int size;
  private int nulls;
  private int[] valuePositions = new int[0];
  private int[] nullPositions = new int[0];

  void set(ColumnVector column, int first, int count) {
    vector = SelectedVector.baseOf(column);
    selected = SelectedVector.rowsOf(column);
    from = first;
    size = count;
    nulls = vector.hasNull() ? findNulls() : 0;
  }

  private int findNulls() {
    if (nullPositions.length < size) {
      valuePositions = new int[size];
      nullPositions = new int[size];
    }
    int found = 0;
    for (int position = 0; position < size; position++) {
      // Write to both lists, to avoid a branch. The wrong entry is overwritten or never read.
      valuePositions[position - found] = position;
      nullPositions[found] = position;
      found += vector.isNullAt(row(position)) ? 1 : 0;
    }
    return found;
  }

  /** Keeps only the first {@code count} positions. */
  void shorten(int count) {
    size = count;
    while (nulls > 0 && nullPositions[nulls - 1] >= count) {
      nulls--;
    }
  }

  ColumnVector vector() {
    return vector;
  }

  int size() {
    return size;
  }

  int row(int position) {
    return selected == null ? from + position : selected[from + position];
  }

  /** How many rows lie from its first to its last, with those that a filter dropped. */
  int span() {
    return size == 0 ? 0 : row(size - 1) + 1 - row(0);
  }

  /** How many of its positions are not NULL. */
  int values() {
    return size - nulls;
  }

  int positionOfValue(int value) {
    return nulls == 0 ? value : valuePositions[value];
  }

  int rowOfValue(int value) {
    return row(positionOfValue(value));
  }

  int nulls() {
    return nulls;
  }

  int positionOfNull(int index) {
    return nullPositions[index];
  }
}
