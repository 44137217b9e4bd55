package io.gpuscan.spark.internal.parquet;

import io.gpuscan.arrow.internal.parquet.ChunkFormat;
import io.gpuscan.spark.internal.resources.Metric;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.parquet.column.Encoding;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.metadata.BlockMetaData;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.apache.parquet.hadoop.metadata.ColumnPath;
import org.apache.parquet.schema.MessageType;

/**
 * What the GPU is to read of one split of a file. It is made from the footer alone.
 *
 * @param positions the place of each decoded column in a batch. The others are missing from the
 *     file or are partition values, and Spark's own vectors have them.
 */
record FilePlan(List<Integer> positions, List<ChunkFormat> formats, List<Group> groups) {
  /** A kernel's grid has a row for each column. */
  private static final int MAX_COLUMNS = 65535;

  /** BIT_PACKED is what writers declare for levels that a column does not have. */
  private static final Set<String> ENCODINGS =
      Set.of("PLAIN", "PLAIN_DICTIONARY", "RLE_DICTIONARY", "RLE", "BIT_PACKED");

  /** A row group, with a chunk for each decoded column. */
  record Group(int rows, List<ColumnChunkMetaData> chunks) {}

  /** Plans a file, or declines it unless we know that we read all of it just as Spark does. */
  static FilePlan of(SparksReader spark, int dataColumns) {
    ParquetFileReader file = spark.file();
    require(!spark.options().usePageChecksumVerification(), "Its pages are to be verified.");
    require(file.getFileMetaData().getFileDecryptor() == null, "It is encrypted.");
    require(spark.requested().getFieldCount() == dataColumns, "Spark reads other columns.");
    MessageType schema = file.getFileMetaData().getSchema();
    List<Integer> positions = new ArrayList<>();
    List<ChunkFormat> formats = new ArrayList<>();
    List<ColumnPath> paths = new ArrayList<>();
    for (int i = 0; i < dataColumns; i++) {
      String name = spark.requested().getFieldName(i);
      if (schema.containsField(name)) {
        positions.add(i);
        formats.add(
            ColumnFormats.of(schema.getType(name), spark.batch().column(i).dataType(), spark));
        paths.add(ColumnPath.get(name));
      }
    }
    if (positions.isEmpty() || file.getRecordCount() == 0) {
      throw new Declined(Metric.SMALL_FILES, "Nothing in it needs decoding.");
    }
    require(positions.size() <= MAX_COLUMNS, "It has too many columns.");
    if (file.getFilteredRecordCount() != file.getRecordCount()) {
      throw new Declined(Metric.FILES_WITH_SKIPPED_PAGES, "A filter skips some of its pages.");
    }
    List<Group> groups =
        file.getRowGroups().stream()
            .filter(block -> block.getRowCount() != 0)
            .map(block -> group(block, paths))
            .toList();
    return new FilePlan(positions, formats, groups);
  }

  /** The decompressed size of an average row group. */
  long bytesPerGroup() {
    return groups.stream()
            .flatMap(group -> group.chunks.stream())
            .mapToLong(ColumnChunkMetaData::getTotalUncompressedSize)
            .sum()
        / groups.size();
  }

  private static Group group(BlockMetaData block, List<ColumnPath> paths) {
    long rows = block.getRowCount();
    require(rows > 0 && rows <= Integer.MAX_VALUE / 2, "A row group has " + rows + " rows.");
    Map<ColumnPath, ColumnChunkMetaData> byPath =
        block.getColumns().stream()
            .collect(Collectors.toMap(ColumnChunkMetaData::getPath, chunk -> chunk));
    List<ColumnChunkMetaData> chunks = paths.stream().map(byPath::get).toList();
    for (ColumnChunkMetaData chunk : chunks) {
      require(chunk != null && chunk.getValueCount() == rows, "A column has other rows.");
      require(!chunk.isEncrypted(), "A column is encrypted.");
      for (Encoding encoding : chunk.getEncodings()) {
        require(ENCODINGS.contains(encoding.name()), "It has the encoding " + encoding + ".");
      }
    }
    return new Group((int) rows, chunks);
  }

  private static void require(boolean allowed, String otherwise) {
    if (!allowed) {
      throw new Declined(Metric.FILES_OF_OTHER_FORMATS, otherwise);
    }
  }
}
