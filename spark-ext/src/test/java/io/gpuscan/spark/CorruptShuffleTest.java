package io.gpuscan.spark;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Damaged shuffle files. These tests have a Spark of their own, because a local driver forgets its
 * executor for good after a failed fetch, and then no longer tells it to delete files.
 */
class CorruptShuffleTest extends ShuffleFilesSuite {
  /** A chunk's length, its checksum, a record's length, a payload's row count, and its values. */
  @ParameterizedTest
  @ValueSource(ints = {0, 3, 5, 9, 17, 5000})
  void aCorruptFileIsRecomputed(int position) throws IOException {
    Dataset<Row> totals = session.sql(TOTAL);
    new QueryAssert(totals).runsAsPrefixScan();
    List<File> first = shuffleFiles();
    byte[] bytes = Files.readAllBytes(first.get(0).toPath());
    bytes[position] ^= 0x40;
    Files.write(first.get(0).toPath(), bytes);

    QueryAssert again = new QueryAssert(totals);

    assertThat(shuffleFiles()).hasSizeGreaterThan(first.size());
    again.matches(Sql.builtin(TOTAL));
  }

  /** The sign of a chunk's length says whether it is compressed. */
  @ParameterizedTest
  @CsvSource({"0, 4", "4, 4", "40, 1"})
  void aCorruptCompressedFileIsRecomputed(int position, int length) throws IOException {
    String query = TOTAL.replace("SELECT id", "SELECT c");
    view("d", "SELECT id, id % 100 k, string(id) c, double(id % 2) x FROM range(0, 6000, 1, 2)");
    Dataset<Row> totals = session.sql(query);
    new QueryAssert(totals).runsAsPrefixScan();
    List<File> first = shuffleFiles();
    byte[] bytes = Files.readAllBytes(first.get(0).toPath());
    assertThat(bytes[0]).isNegative();
    for (int at = position; at < position + length; at++) {
      bytes[at] ^= -1;
    }
    Files.write(first.get(0).toPath(), bytes);

    QueryAssert again = new QueryAssert(totals);

    assertThat(shuffleFiles()).hasSizeGreaterThan(first.size());
    again.matches(Sql.builtin(query));
  }
}
