package io.gpuscan.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.junit.jupiter.api.Assumptions.assumeFalse;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.gpuscan.spark.internal.resources.Metric;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.MetadataBuilder;
import org.apache.spark.sql.types.StructType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Each way in which a file may store its values. */
class ParquetFormatsTest extends ParquetSuite {
  private static final String NO_DICTIONARY = "parquet.enable.dictionary=false";
  private static final String VERSION_2 = "parquet.writer.version=v2";
  private static final String SMALL_PAGES = "parquet.page.row.count.limit=130";

  static IntStream seeds() {
    return IntStream.range(0, Math.max(6, Integer.getInteger("gpuscan.seeds", 0)));
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void everyTypeInRandomPages(int seed) {
    Random random = new Random(seed);
    set("spark.sql.parquet.writeLegacyFormat", seed % 2 == 1);
    set(
        "spark.sql.parquet.outputTimestampType",
        List.of("INT96", "TIMESTAMP_MICROS", "TIMESTAMP_MILLIS").get(seed % 3));
    set("spark.sql.parquet.columnarReaderBatchSize", 1 + random.nextInt(700));
    write(
        RandomTable.query(1 + random.nextInt(2500), 2, seed),
        "compression="
            + List.of("snappy", "zstd", "snappy", "none", "gzip", "snappy").get(seed % 6),
        "parquet.enable.dictionary=" + (seed % 4 != 2),
        "parquet.dictionary.page.size=" + (seed % 4 == 1 ? 300 : 1 << 20),
        "parquet.page.row.count.limit=" + (1 + random.nextInt(400)),
        "parquet.page.size.row.check.min=1",
        "parquet.block.size=" + (seed % 3 == 0 ? 30_000 : 1 << 27));

    assertDecodesAll().matches(Sql.builtin(NUMBERED));
  }

  /** Spark's writer leaves version 2 for other encodings unless a dictionary suits the values. */
  @ParameterizedTest
  @ValueSource(strings = {"snappy", "zstd", "none"})
  void pagesOfVersion2(String codec) {
    write(
        "SELECT bool, i16, f64, odd32, text, day, ts, wide FROM (%s)"
            .formatted(RandomTable.query(1500, 1, 3)),
        VERSION_2,
        "parquet.page.row.count.limit=700",
        "compression=" + codec);

    assertDecodesAll();
  }

  @ParameterizedTest
  @CsvSource({"v1, true", "v1, false", "v2, true", "v2, false"})
  void columnsOfOnlyNulls(String version, boolean dictionary) {
    String others = version.equals("v1") ? ", string(NULL) s, bigint(NULL) n" : "";
    write(
        "SELECT double(NULL) x, boolean(NULL) b, IF(id < 200, NULL, float(1)) f%s FROM range(0, 300, 1, 1)"
            .formatted(others),
        "parquet.writer.version=" + version,
        "parquet.enable.dictionary=" + dictionary,
        SMALL_PAGES);

    assertDecodesAll();
  }

  @Test
  void aChunkLeavesItsDictionaryPartWay() {
    write(
        "SELECT IF(id < 600, id % 3, id) n, md5(string(IF(id < 600, id % 3, id))) s FROM range(0, 2000, 1, 1)",
        "parquet.dictionary.page.size=2000", SMALL_PAGES);

    assertDecodesAll();
  }

  /** Snappy has one short literal here, and then copies that overlap their source. */
  @Test
  void equalIntegersWithNoDictionary() {
    write("SELECT 7 n FROM range(0, 100, 1, 1)", NO_DICTIONARY);

    assertDecodesAll();
  }

  @Test
  void pagesTooLongForOneWarpAndStringsLongerThanItsCache() {
    set("spark.sql.parquet.columnarReaderBatchSize", 4096);
    write(
        "SELECT xxhash64(id) h, IF(id % 9000 = 0, repeat(md5(string(id)), 3000), string(id % 7)) s FROM range(0, 50000, 1, 1)",
        NO_DICTIONARY, "parquet.page.row.count.limit=45000");

    assertDecodesAll();
  }

  @Test
  void intervalsAndDecimalsOfEveryLength() {
    set("spark.sql.parquet.writeLegacyFormat", true);
    String decimals =
        IntStream.rangeClosed(1, 38)
            .mapToObj(
                digits ->
                    "CAST(concat(elt(int(id %% 2) + 1, '-', ''), repeat('9', id %% %d + 1)) AS DECIMAL(%1$d, 0)) d%1$d"
                        .formatted(digits))
            .collect(Collectors.joining(", "));
    write(
        "SELECT make_ym_interval(int(id) - 9) ym, make_dt_interval(int(id) - 9) dt, %s FROM range(0, 80, 1, 1)"
            .formatted(decimals));

    assertDecodesAll();
  }

  @ParameterizedTest
  @ValueSource(strings = {"INT96", "TIMESTAMP_MICROS", "TIMESTAMP_MILLIS"})
  void distantTimesInTheNewCalendar(String stored) {
    writeTimes(
        "CORRECTED",
        stored,
        "0001-01-01",
        "1200-03-01",
        "1969-12-31 23:59:59.999999",
        "9999-12-31 23:59:59.999999");

    assertDecodesAll();
  }

  @ParameterizedTest
  @ValueSource(strings = {"INT96", "TIMESTAMP_MICROS", "TIMESTAMP_MILLIS"})
  void onlyOldTimesInTheOldCalendarAreLeftToSpark(String stored) {
    writeTimes("LEGACY", stored, "1901-01-01", "2020-02-29 12:00:00");
    assertDecodesAll();

    writeTimes("LEGACY", stored, "2020-02-29", "1880-03-01");
    assertLeftToSpark(Metric.FILES_NOT_DECODED);

    write("SELECT DATE'1200-03-01' d");
    assertLeftToSpark(Metric.FILES_NOT_DECODED);
  }

  @Test
  void sparkGoesOnWhereTheDecodersStop() {
    set("spark.sql.parquet.datetimeRebaseModeInWrite", "LEGACY");
    write(
        "SELECT id, IF(id = 2900, DATE'1200-03-01', DATE'2020-01-01') d FROM range(0, 3000, 1, 1)",
        "parquet.block.size=4000");

    assertThat(assertLeftToSpark(Metric.FILES_NOT_DECODED).metric(Metric.DECODED_ROWS))
        .isBetween(2000L, 2900L);
  }

  @Test
  void otherEncodingsTypesAndFeaturesAreLeftToSpark() {
    write("SELECT id FROM range(0, 500, 1, 1)", VERSION_2, NO_DICTIONARY);
    assertLeftToSpark(Metric.FILES_OF_OTHER_FORMATS);

    String path = write("SELECT id, array(id) a FROM range(0, 500, 1, 1)");
    assertLeftToSpark(Metric.FILES_OF_OTHER_TYPES);
    assertThat(readers(assertLikeSparksReader(NUMBERED.replace("*", "id"))))
        .isEqualTo("gpuFiles=1");

    session
        .read()
        .option("parquet.page.verify-checksum.enabled", true)
        .parquet(path)
        .select("id")
        .createOrReplaceTempView("files");
    assertLeftToSpark(Metric.FILES_OF_OTHER_FORMATS);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "int(id) | BIGINT",
        "CAST(id AS DECIMAL(5, 1)) | DECIMAL(12, 3)",
        "float(id) | DOUBLE"
      })
  void widenedTypesAreLeftToSpark(String stored, String type) {
    assumeFalse(isSpark3(), "Spark 3.5 does not widen them.");
    String path = write("SELECT %s x FROM range(0, 50, 1, 1)".formatted(stored));
    session.read().schema("x " + type).parquet(path).createOrReplaceTempView("files");

    assertLeftToSpark(Metric.FILES_OF_OTHER_TYPES);
  }

  @Test
  void columnsAreMatchedAsSparkMatchesThem() {
    String path = write("SELECT id `É`, -id b, string(id) c FROM range(0, 250, 1, 1)");
    session
        .read()
        .schema("c STRING, absent DATE, `é` BIGINT")
        .parquet(path)
        .createOrReplaceTempView("files");
    assertThat(assertDecodesAll().column(3)).doesNotContainNull();

    set("spark.sql.caseSensitive", true);
    path = write("SELECT id q, -id Q FROM range(1, 250, 1, 1)");
    session.read().schema("Q BIGINT").parquet(path).createOrReplaceTempView("files");
    assertThat(assertDecodesAll().column(1)).contains(-1L);

    set("spark.sql.caseSensitive", false);
    session.read().schema("Q BIGINT").parquet(path).createOrReplaceTempView("files");
    assertThatThrownBy(() -> assertThatQuery(NUMBERED)).hasStackTraceContaining("duplicate field");
  }

  @Test
  void fieldIdsOutrankNames() {
    String path = folder.resolve("ids").toString();
    session
        .createDataFrame(List.of(RowFactory.create(1, 2)), withIds("a", "b"))
        .coalesce(1)
        .write()
        .parquet(path);
    set("spark.sql.parquet.fieldId.read.enabled", true);
    session
        .read()
        .schema(withIds("b", "a"))
        .parquet(path)
        .select("a", "b")
        .createOrReplaceTempView("files");

    assertThat(assertDecodesAll().rows()).containsExactly(RowFactory.create(1L, 2, 1));
  }

  /**
   * For files of other writers, such as those of apache/parquet-testing. It prints each's reader.
   */
  @Test
  void theFilesOfAFolder() throws IOException {
    String given = System.getProperty("gpuscan.parquetFiles");
    assumeTrue(given != null, "Name a folder with -Dgpuscan.parquetFiles.");
    set("spark.sql.parquet.columnarReaderBatchSize", 4096);
    List<Path> files;
    try (Stream<Path> all = Files.list(Path.of(given))) {
      files = all.filter(file -> file.toString().endsWith(".parquet")).sorted().toList();
    }
    assertThat(files).isNotEmpty();
    Map<String, List<Path>> byReader = new TreeMap<>();
    for (Path file : files) {
      byReader.computeIfAbsent(readerOf(file), reader -> new ArrayList<>()).add(file.getFileName());
    }
    byReader.forEach(
        (reader, names) ->
            System.out.printf("Reader %s: %d files %s%n", reader, names.size(), names));
  }

  private String readerOf(Path file) {
    if (catchThrowable(
            () -> session.read().parquet(file.toString()).createOrReplaceTempView("files"))
        != null) {
      return "none, as Spark refuses the schema";
    }
    if (catchThrowable(() -> onSparksReader(NUMBERED)) != null) {
      assertThatThrownBy(() -> assertThatQuery(NUMBERED), file.toString());
      return "none, as both fail";
    }
    String readers = readers(assertLikeSparksReader(NUMBERED));
    return readers.isEmpty() ? "Spark's, which gives rows" : readers;
  }

  private static StructType withIds(String... names) {
    StructType schema = new StructType();
    for (String name : names) {
      schema =
          schema.add(
              name,
              DataTypes.IntegerType,
              true,
              new MetadataBuilder().putLong("parquet.field.id", schema.size() + 1).build());
    }
    return schema;
  }

  private void writeTimes(String calendar, String stored, String... times) {
    set("spark.sql.parquet.datetimeRebaseModeInWrite", calendar);
    set("spark.sql.parquet.int96RebaseModeInWrite", calendar);
    set("spark.sql.parquet.outputTimestampType", stored);
    write(
        "SELECT /*+ COALESCE(1) */ timestamp(t) t, date(t) d FROM VALUES ('%s') v(t)"
            .formatted(String.join("'), ('", times)));
  }
}
