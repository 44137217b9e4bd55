package io.gpuscan.arrow.internal.pack;

import static io.gpuscan.arrow.internal.column.WindowLibrary.COLUMN;
import static io.gpuscan.arrow.internal.runtime.CudaLibrary.check;

import io.gpuscan.arrow.internal.column.Column;
import io.gpuscan.arrow.internal.column.Table;
import io.gpuscan.arrow.internal.column.WindowLibrary;
import io.gpuscan.arrow.internal.monoid.Monoid;
import io.gpuscan.arrow.internal.runtime.CudaStream;
import io.gpuscan.arrow.internal.runtime.Struct;
import io.gpuscan.arrow.internal.sort.SortKey;
import java.util.BitSet;
import java.util.List;
import java.util.Map;

/**
 * Launches the functions of {@code gpuscan/pack.h} on one table, and waits for none of them. That
 * header specifies each step. Addresses and columns are in device memory.
 */
final class CudaPackKernels {
  /**
   * Where to write a column's numbers: {@code places} points to an output offset for each bucket.
   */
  record Narrowed(long places, Narrowing narrowing) {}

  /** The high words are null unless the column has 128 bits. */
  record PackedColumn(Column column, long nullPlaces, Narrowed numbers, Narrowed highWords) {}

  record PackedText(Column column, long places, int prefixBytes) {}

  private record Grouping(int rows, int buckets, long bucketOf, long order, long starts) {}

  private record CutKey(SortKey key, Column column, Column bounds) {}

  private record Term(Monoid.Addend addend, List<Column> arguments) {}

  private static final Struct<Grouping> GROUPING =
      Struct.<Grouping>named("gs_grouping")
          .word("rows", Grouping::rows)
          .word("buckets", Grouping::buckets)
          .word("bucket_of", Grouping::bucketOf)
          .word("order", Grouping::order)
          .word("starts", Grouping::starts)
          .checked();

  private static final Struct<CutKey> CUT_KEY =
      Struct.<CutKey>named("gs_cut_key")
          .struct("column", COLUMN, CutKey::column)
          .struct("bounds", COLUMN, CutKey::bounds)
          .flag("descending", cut -> cut.key.descending())
          .flag("nulls_first", cut -> cut.key.nullsFirst())
          .checked();

  private static final Struct<Buckets.Cut> CUT =
      Struct.<Buckets.Cut>named("gs_cut")
          .word("bound", Buckets.Cut::bound)
          .word("depth", Buckets.Cut::depth)
          .word("origin", Buckets.Cut::origin)
          .checked();

  private static final Struct<Term> TERM =
      Struct.<Term>named("gs_term")
          .word("addend", term -> term.addend.ordinal())
          .word("argument_count", term -> term.arguments.size())
          .structs("arguments", COLUMN, Monoid.MAX_ARGUMENTS, Term::arguments)
          .checked();

  private static final Struct<Narrowed> NARROWED =
      Struct.<Narrowed>named("gs_narrowed")
          .word("places", Narrowed::places)
          .word("base", numbers -> numbers.narrowing.base())
          .word("width", numbers -> numbers.narrowing.width())
          .checked();

  private static final Struct<PackedColumn> PACKED_COLUMN =
      Struct.<PackedColumn>named("gs_packed_column")
          .struct("column", COLUMN, PackedColumn::column)
          .word("null_places", PackedColumn::nullPlaces)
          .struct("numbers", NARROWED, PackedColumn::numbers)
          .struct("high_words", NARROWED, PackedColumn::highWords)
          .checked();

  private static final Struct<PackedText> PACKED_TEXT =
      Struct.<PackedText>named("gs_packed_text")
          .struct("column", COLUMN, PackedText::column)
          .word("places", PackedText::places)
          .word("prefix_bytes", PackedText::prefixBytes)
          .checked();

  static {
    WindowLibrary.bind(CudaPackKernels.class);
  }

  private final long stream;
  private final CallMemory memory;
  private final Table table;
  private final List<Integer> strings;
  private final long[] grouping;
  private final long workspace;
  private final long sizesBefore;

  /**
   * @param strings the table's string columns
   * @param starts where {@link #group} is to write the start of each bucket, and the last one's end
   */
  CudaPackKernels(
      CudaStream cuda,
      CallMemory memory,
      Table table,
      List<Integer> strings,
      int buckets,
      long starts) {
    this.memory = memory;
    this.table = table;
    this.strings = strings;
    stream = cuda.handle();
    int rows = table.rows();
    grouping =
        GROUPING.of(
            new Grouping(
                rows, buckets, memory.allocate(8L * rows), memory.allocate(4L * rows), starts));
    long[] bytes = new long[1];
    check(gs_pack_workspace(stream, rows, strings.size(), bytes));
    workspace = memory.allocate(bytes[0]);
    sizesBefore = strings.isEmpty() ? 0 : memory.allocate(8L * rows * strings.size() + 8);
  }

  /** Gives each row its bucket, and lists the rows by bucket. Call it before the other steps. */
  void group(Buckets buckets, int origin) {
    if (buckets instanceof Buckets.ByCuts range) {
      bucketByCuts(range, origin);
    } else if (buckets instanceof Buckets.AsSpark spark) {
      check(gs_bucket_by_hash(stream, grouping, send(spark.keys()), spark.keys().size(), 1));
    } else {
      List<Integer> keys = ((Buckets.ByHash) buckets).keys();
      check(gs_bucket_by_hash(stream, grouping, send(keys), keys.size(), 0));
    }
    int bits = Integer.SIZE - Integer.numberOfLeadingZeros(buckets.count() - 1);
    check(gs_group_rows(stream, grouping, bits, workspace));
  }

  void measureColumns(long measures) {
    long columns = memory.send(COLUMN.ofAll(table.columns()));
    check(gs_measure_columns(stream, columns, table.columns().size(), table.rows(), measures));
  }

  void measureText(long sizes) {
    check(
        gs_measure_text(
            stream, grouping, send(strings), strings.size(), sizesBefore, sizes, workspace));
  }

  /** With no columns it adds nothing. */
  void addFingerprints(List<Integer> columns, long sums) {
    if (!columns.isEmpty()) {
      check(gs_add_fingerprints(stream, grouping, send(columns), columns.size(), sums));
    }
  }

  void addTallies(Tallies.Term term, long tallies) {
    long[] words = TERM.of(new Term(term.addend(), columns(term.arguments())));
    check(gs_add_tallies(stream, grouping, words, tallies));
  }

  void writeColumns(List<PackedColumn> columns, long output) {
    long sent = memory.send(PACKED_COLUMN.ofAll(columns));
    check(gs_write_columns(stream, grouping, sent, columns.size(), output));
  }

  /** Writes the text of every string column. Call {@link #measureText} first. */
  void writeText(List<PackedText> text, long output) {
    long sent = memory.send(PACKED_TEXT.ofAll(text));
    check(gs_write_text(stream, grouping, sent, text.size(), sizesBefore, output));
  }

  private void bucketByCuts(Buckets.ByCuts range, int origin) {
    BitSet indices = new BitSet();
    range.keys().all().forEach(key -> indices.set(key.column()));
    Map<Integer, Column> bounds = memory.send(range.bounds(), indices);
    List<CutKey> keys =
        range.keys().all().stream()
            .map(key -> new CutKey(key, table.column(key.column()), bounds.get(key.column())))
            .toList();
    long cuts = memory.send(CUT.ofAll(range.cuts()));
    check(gs_bucket_by_cuts(stream, grouping, memory.send(CUT_KEY.ofAll(keys)), cuts, origin));
  }

  private List<Column> columns(List<Integer> indices) {
    return indices.stream().map(table::column).toList();
  }

  private long send(List<Integer> indices) {
    return memory.send(COLUMN.ofAll(columns(indices)));
  }

  private static native int gs_bucket_by_hash(
      long stream, long[] grouping, long keys, int keyCount, int asSpark);

  private static native int gs_bucket_by_cuts(
      long stream, long[] grouping, long keys, long cuts, int origin);

  private static native int gs_pack_workspace(long stream, long rows, int strings, long[] bytes);

  private static native int gs_group_rows(long stream, long[] grouping, int bits, long workspace);

  private static native int gs_measure_columns(
      long stream, long columns, int count, long rows, long measures);

  private static native int gs_measure_text(
      long stream,
      long[] grouping,
      long strings,
      int count,
      long sizesBefore,
      long sizes,
      long workspace);

  private static native int gs_add_fingerprints(
      long stream, long[] grouping, long columns, int count, long sums);

  private static native int gs_add_tallies(long stream, long[] grouping, long[] term, long tallies);

  private static native int gs_write_columns(
      long stream, long[] grouping, long columns, int count, long output);

  private static native int gs_write_text(
      long stream, long[] grouping, long strings, int count, long sizesBefore, long output);
}
