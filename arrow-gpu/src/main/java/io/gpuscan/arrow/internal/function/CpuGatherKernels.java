package io.gpuscan.arrow.internal.function;

import static io.gpuscan.arrow.internal.shim.MemoryUtil.getByte;
import static io.gpuscan.arrow.internal.shim.MemoryUtil.getInt;
import static io.gpuscan.arrow.internal.shim.MemoryUtil.getLong;
import static io.gpuscan.arrow.internal.shim.MemoryUtil.putByte;
import static io.gpuscan.arrow.internal.shim.MemoryUtil.putInt;
import static io.gpuscan.arrow.internal.shim.MemoryUtil.putLong;

import io.gpuscan.arrow.internal.column.Bytes;
import io.gpuscan.arrow.internal.column.Column;
import io.gpuscan.arrow.internal.column.ColumnType;
import io.gpuscan.arrow.internal.shim.MemoryUtil;
import io.gpuscan.arrow.internal.sort.SortedRows;

/** Gathers in Java. The columns that it reads may be paged, but not those that it writes. */
final class CpuGatherKernels implements GatherKernels {
  @Override
  public void measure(Picks picks, long offsets) {
    long end = 0;
    putLong(offsets, 0);
    for (int i = 0; i < picks.rows(); i++) {
      end += length(picks, i);
      putLong(offsets + 8L * i + 8, end);
    }
  }

  static int rowsThatFit(Picks picks, long maxTextBytes) {
    long bytes = 0;
    for (int i = 0; i < picks.rows(); i++) {
      bytes += length(picks, i);
      if (bytes > maxTextBytes) {
        return Math.max(1, i);
      }
    }
    return picks.rows();
  }

  private static int length(Picks picks, int i) {
    long position = position(picks.output(), picks.from() + i);
    long row = position < 0 ? picks.from() + i : position;
    Column holder = holder(picks.output(), position, row);
    return holder == null ? 0 : holder.length(row);
  }

  @Override
  public void gather(Picks picks, Column target) {
    target.setAllValid(picks.rows());
    Column source = picks.output().source();
    Column positions = picks.output().positions();
    boolean plain =
        positions.isPlainLongs() && !source.isPaged() && source.type() != ColumnType.BYTES;
    if (plain && source.type().width() == 8) {
      gatherWords(source.data(), positions.address(picks.from()), picks.rows(), target.data());
      finish(picks, target);
    } else if (plain && source.type().width() == 4) {
      gatherInts(source.data(), positions.address(picks.from()), picks.rows(), target.data());
      finish(picks, target);
    } else {
      for (int i = 0; i < picks.rows(); i++) {
        gatherRow(picks, i, target);
      }
    }
  }

  /** Copies without a branch: a negative position reads row 0, and {@link #finish} corrects it. */
  private static void gatherWords(long source, long positions, int rows, long target) {
    for (int i = 0; i < rows; i++) {
      long position = getLong(positions + 8L * i);
      putLong(target + 8L * i, getLong(source + 8 * (position & ~(position >> 63))));
    }
  }

  private static void gatherInts(long source, long positions, int rows, long target) {
    for (int i = 0; i < rows; i++) {
      long position = getLong(positions + 8L * i);
      putInt(target + 4L * i, getInt(source + 4 * (position & ~(position >> 63))));
    }
  }

  /** Corrects the rows whose position was negative, or that picked a NULL. */
  private static void finish(Picks picks, Column target) {
    if (!target.isNullable()) {
      return;
    }
    Column source = picks.output().source();
    long positions = picks.output().positions().address(picks.from());
    for (int i = 0, rows = picks.rows(); i < rows; i++) {
      long position = getLong(positions + 8L * i);
      if (position < 0 || !source.isValid(position)) {
        gatherRow(picks, i, target);
      }
    }
  }

  private static void gatherRow(Picks picks, int i, Column target) {
    long position = position(picks.output(), picks.from() + i);
    long row = position < 0 ? picks.from() + i : position;
    Column holder = holder(picks.output(), position, row);
    if (holder == null) {
      target.setNull(i);
      if (target.type() != ColumnType.BYTES) {
        target.setBits(i, 0, 0);
      }
    } else if (target.type() != ColumnType.BYTES) {
      target.setBits(i, holder.bits(row), holder.highBits(row));
    } else if (holder.isPaged()) {
      long to = target.address(i);
      holder
          .values()
          .read(
              holder.offset(row),
              target.length(i),
              (address, at, bytes) -> MemoryUtil.copyMemory(address, to + at, bytes));
    } else {
      Bytes.append(holder.address(row), target.address(i), target.length(i));
    }
  }

  private static long position(Output output, long row) {
    return output.positions().isValid(row) ? output.positions().word(row) : Value.MISSING;
  }

  /**
   * Which column supplies a row's result: the source, the fallback, or null if the result is NULL.
   */
  private static Column holder(Output output, long position, long row) {
    Column holder =
        position >= 0 ? output.source() : position == Value.MISSING ? output.fallback() : null;
    return holder != null && holder.isValid(row) ? holder : null;
  }

  @Override
  public int listWinners(Contest contest) {
    long edges = contest.sorted().edges().data();
    long positions = contest.positions().data();
    long keptEdges = contest.keptEdges().data();
    boolean dense = contest.winners().dense();
    int limit = contest.winners().limit();
    int count = 0;
    for (int row = 0, keyStart = 0, ahead = 0; row < contest.sorted().rows(); row++) {
      byte edge = getByte(edges + row);
      if ((edge & SortedRows.KEY_EDGE) != 0) {
        keyStart = row;
        ahead = 0;
      } else if (edge != 0) {
        ahead = dense ? ahead + 1 : row - keyStart;
      }
      if (ahead < limit) {
        putLong(positions + 8L * count, getInt(contest.order() + 4L * row));
        putByte(keptEdges + count++, edge);
      }
    }
    return count;
  }
}
