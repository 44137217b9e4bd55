package io.gpuscan.spark.internal.shuffle;

import io.gpuscan.arrow.internal.window.Carry;
import io.gpuscan.arrow.internal.window.CarryFold;
import io.gpuscan.arrow.internal.window.Summary;
import io.gpuscan.spark.internal.interop.Pull;
import io.gpuscan.spark.internal.interop.TaskRdd;
import io.gpuscan.spark.internal.pack.Payload;
import io.gpuscan.spark.internal.task.Metric;
import io.gpuscan.spark.internal.task.WindowTask;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.stream.IntStream;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.vectorized.ColumnarBatch;

/**
 * Scans sorted ranges in many tasks, each from a carry that the driver folds. Sums and counts have
 * their totals from the tasks that packed the pieces. Otherwise a job sorts and summarises them.
 */
final class SplitScan {
  /** A piece with no rows has no summary. */
  private record Piece(Summary summary, long fingerprint) implements Serializable {}

  private final WindowJob job;
  private final RDD<InternalRow> pieces;

  /**
   * Each partition of the pieces is the payloads of one range.
   *
   * @param keepsOrder whether a recomputed input partition has its rows in the same order
   */
  SplitScan(WindowJob job, RDD<InternalRow> pieces, boolean keepsOrder) {
    this.job =
        keepsOrder ? job : job.withSpec(job.spec().withTieBreakers(Ties.breakers(job.spec())));
    this.pieces = pieces;
  }

  /**
   * Finds the carries, and returns the scan.
   *
   * @param totals one for each piece, if they were tallied
   * @param chainEnds where each run of pieces that continue one another ends
   */
  RDD<ColumnarBatch> plan(Optional<List<PieceTotal>> totals, List<Integer> chainEnds) {
    return totals.flatMap(this::fromTotals).orElseGet(() -> fromSummaries(chainEnds));
  }

  private Optional<RDD<ColumnarBatch>> fromTotals(List<PieceTotal> totals) {
    long[] fingerprints = totals.stream().mapToLong(PieceTotal::fingerprint).toArray();
    return TotalFold.carries(job.spec(), totals).map(carries -> scan(carries, fingerprints));
  }

  private RDD<ColumnarBatch> fromSummaries(List<Integer> chainEnds) {
    Carry none = Carry.none(job.spec());
    List<Piece> found = summarise(IntStream.range(0, pieces.getNumPartitions()), none);
    List<Carry> carries = new ArrayList<>(Collections.nCopies(found.size(), none));
    int start = 0;
    for (int end : chainEnds) {
      List<Integer> filled =
          IntStream.range(start, end).filter(p -> found.get(p).summary != null).boxed().toList();
      CarryFold fold =
          new CarryFold(
              job.spec(),
              filled.stream().map(piece -> found.get(piece).summary).toList(),
              none,
              (i, carry) -> summarise(IntStream.of(filled.get(i)), carry).get(0).summary);
      IntStream.range(0, filled.size()).forEach(i -> carries.set(filled.get(i), fold.carry(i)));
      start = end;
    }
    return scan(carries, found.stream().mapToLong(Piece::fingerprint).toArray());
  }

  private RDD<ColumnarBatch> scan(List<Carry> carries, long[] fingerprints) {
    WindowJob shipped = job;
    return new TaskRdd<InternalRow, ColumnarBatch>(
        pieces,
        ColumnarBatch.class,
        (piece, rows, context) -> {
          shipped.metrics().add(Metric.PIECES, 1);
          return shipped.scan(
              Pull.map(rows, Payload::of),
              carries.get(piece),
              OptionalLong.of(fingerprints[piece]),
              context);
        });
  }

  private List<Piece> summarise(IntStream chosen, Carry carry) {
    WindowJob shipped = job;
    return new TaskRdd<InternalRow, Piece>(
            pieces,
            Piece.class,
            (piece, rows, context) -> {
              shipped.metrics().add(Metric.SUMMARIES, 1);
              WindowTask task =
                  new WindowTask(
                      shipped.spec(), Pull.map(rows, Payload::of), shipped.open(context));
              return List.of(new Piece(task.summarise(carry).orElse(null), task.fingerprint()))
                  .iterator();
            })
        .collect(chosen);
  }
}
