package io.gpuscan.arrow.internal.stitch;

/**
 * A run of one key's rows in sort order, which may be empty.
 *
 * @param bytes its working memory
 * @param continuesTies whether this piece and the one before hold rows of one group of ties, and
 *     nothing else. If any function follows peers, that is the only way for a group to span pieces.
 */
public record Piece(long rows, long bytes, boolean continuesTies, Summary summary) {}
