package io.gpuscan.arrow.internal.function;

import io.gpuscan.arrow.internal.column.Column;

/**
 * For each row, the positions of the nearest rows that have the same value. So a row is the first
 * of its value in a frame if its previous row lies before the frame. A link may leave the row's
 * key.
 *
 * @param previous -1 where there is none, and the number of rows for a NULL
 * @param next the number of rows where there is none, and -1 for a NULL
 */
record Links(Column previous, Column next) {}
