package io.gpuscan.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.gpuscan.spark.internal.resources.Metric;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.Util;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A damaged file gives what it gives on Spark's reader: the same rows, or the same error. */
class ParquetDamageTest extends ParquetSuite {
  private static final String TABLE =
      "SELECT id, IF(id % 5 = 0, NULL, id % 7) x, concat('city-', id % 9) city, string(id) s, id % 3 = 0 b FROM range(0, 400, 1, 1)";
  private static final int MAGIC_BYTES = 4;

  /** Each copy of the file has one change to its pages. Spark skips the rest of one that fails. */
  @ParameterizedTest
  @CsvSource({"snappy, 1", "none, 2"})
  void randomDamageUnderIgnoreCorruptFiles(String codec, int seed) throws IOException {
    byte[] sound = bytesOf(write(TABLE, "compression=" + codec, "parquet.block.size=3000"));
    Random random = new Random(seed);
    Path copies = Files.createDirectory(folder.resolve("copies"));
    int pageBytes = footerStart(sound) - MAGIC_BYTES;
    List<Path> written = new ArrayList<>();
    for (int copy = 0; copy < 30 * Integer.getInteger("gpuscan.seeds", 3); copy++) {
      byte[] damaged = sound.clone();
      damaged[MAGIC_BYTES + random.nextInt(pageBytes)] ^= (byte) (1 << random.nextInt(8));
      written.add(Files.write(copies.resolve(copy + ".parquet"), damaged));
    }
    set("spark.sql.files.ignoreCorruptFiles", true);
    set("spark.sql.files.openCostInBytes", 1);
    // Spark decodes an index into a dictionary only when it is read, and so fails outside its
    // reader.
    read(written.stream().filter(this::sparkFailsOnlyWhileReading).toArray(Path[]::new));

    QueryAssert result = assertLikeSparksReader(NUMBERED);

    assertThat(result.metric(Metric.GPU_FILES)).isPositive();
    assertThat(result.metric(Metric.FILES_NOT_DECODED)).isPositive();
  }

  @Test
  void aDamagedPageFailsWithSparksError() throws IOException {
    byte[] bytes = bytesOf(write(TABLE, "parquet.enable.dictionary=false"));
    Arrays.fill(bytes, 100, 200, (byte) -1);

    assertFailsLikeSpark(bytes);
  }

  @Test
  void aTruncatedFileFailsWithSparksError() throws IOException {
    byte[] sound = bytesOf(write(TABLE));
    assertFailsLikeSpark(Arrays.copyOf(sound, sound.length - 20));

    byte[] withGap = Arrays.copyOfRange(sound, 100, sound.length);
    System.arraycopy(sound, 0, withGap, 0, 500);
    assertFailsLikeSpark(withGap);
  }

  /** The local file system has a checksum beside each file that it wrote. */
  @Test
  void theFileSystemsChecksumIsStillVerified() throws IOException {
    Path file =
        fileIn(write("SELECT xxhash64(id) h FROM range(0, 9000, 1, 1)", "compression=none"));
    byte[] bytes = Files.readAllBytes(file);
    bytes[5000] ^= 1;
    Files.write(file, bytes);

    assertThatThrownBy(() -> assertThatQuery(NUMBERED))
        .hasStackTraceContaining("ChecksumException");
  }

  @Test
  void aPageThatClaimsAHugeSizeGetsNoMemory() throws IOException {
    byte[] bytes =
        bytesOf(write("SELECT id FROM range(0, 400, 1, 1)", "parquet.enable.dictionary=false"));
    PageHeader header =
        Util.readPageHeader(new ByteArrayInputStream(bytes, MAGIC_BYTES, bytes.length));
    header.setUncompressed_page_size(300 << 20).unsetCrc();
    ByteArrayOutputStream changed = new ByteArrayOutputStream();
    Util.writePageHeader(header, changed);
    System.arraycopy(changed.toByteArray(), 0, bytes, MAGIC_BYTES, changed.size());
    read(Files.write(folder.resolve("huge.parquet"), bytes));
    set("spark.sql.files.ignoreCorruptFiles", true);

    QueryAssert result = assertLeftToSpark(Metric.FILES_NOT_DECODED);

    assertThat(result.metric(Metric.UPLOADED_PAGE_BYTES)).isZero();
    assertThat(result.metric(Metric.PEAK_BYTES)).isLessThan(50 << 20);
  }

  private boolean sparkFailsOnlyWhileReading(Path file) {
    read(file);
    return catchThrowable(() -> session.table("files").queryExecution().toRdd().count()) == null;
  }

  private void assertFailsLikeSpark(byte[] bytes) throws IOException {
    read(Files.write(Files.createTempFile(folder, "damaged", ".parquet"), bytes));
    Throwable expected =
        ExceptionUtils.getRootCause(catchThrowable(() -> onSparksReader(NUMBERED)));

    assertThatThrownBy(() -> assertThatQuery(NUMBERED))
        .rootCause()
        .hasSameClassAs(expected)
        .hasMessageStartingWith(expected.getMessage().replaceAll("@\\p{XDigit}+$", ""));
  }

  /** With the schema of the sound table. */
  private void read(Path... files) {
    session
        .read()
        .schema(session.table("files").schema())
        .parquet(Stream.of(files).map(Path::toString).toArray(String[]::new))
        .createOrReplaceTempView("files");
  }

  private static int footerStart(byte[] file) {
    int end = file.length - MAGIC_BYTES - Integer.BYTES;
    return end - ByteBuffer.wrap(file).order(ByteOrder.LITTLE_ENDIAN).getInt(end);
  }

  private static byte[] bytesOf(String table) throws IOException {
    return Files.readAllBytes(fileIn(table));
  }

  private static Path fileIn(String table) throws IOException {
    try (Stream<Path> files = Files.list(Path.of(table))) {
      return files.filter(file -> file.toString().endsWith(".parquet")).findFirst().orElseThrow();
    }
  }
}
