package io.gpuscan.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.gpuscan.arrow.TestEngine;
import io.gpuscan.spark.internal.config.Setting;
import io.gpuscan.spark.internal.parquet.Decoder;
import io.gpuscan.spark.internal.plan.ProjectColumnsExec;
import io.gpuscan.spark.internal.resources.Metric;
import java.util.List;
import java.util.function.Function;
import org.apache.spark.MapOutputTrackerMaster;
import org.apache.spark.SparkEnv;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.catalyst.trees.TreeNodeTag;
import org.apache.spark.sql.execution.FileSourceScanExec;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Decoded columns on their way to a window, and the choice of reader. */
class ParquetQueriesTest extends ParquetSuite {
  private static final String EVENTS =
      "SELECT id, concat('account-', id * 7 % 90) k, IF(id % 11 = 0, NULL, id % 13) x, elt(int(id % 3) + 1, 'void', 'paid', NULL) status FROM range(0, 6000, 1, 2)";
  private static final String TOTAL = "SELECT *, sum(x) OVER (PARTITION BY k ORDER BY id) FROM ";
  private static final String TOP =
      "SELECT * FROM (SELECT *, %s() OVER (%s ORDER BY %s) n FROM files) WHERE n <= %d";

  @Test
  void columnsThatOnlyPassThroughNeverComeToTheHost() {
    write(EVENTS);

    QueryAssert result = run(TOTAL + "files");

    assertThat(readers(result)).isEqualTo("gpuFiles=2");
    assertThat(result.metric(Metric.DOWNLOADED_BYTES)).isZero();
    assertThat(result.metric(Metric.GPU_PACKED_ROWS)).isEqualTo(ifGpu(6000));
  }

  @Test
  void aFilterBringsBackOnlyItsOwnColumns() {
    write(EVENTS);

    QueryAssert result = run(TOTAL + "files WHERE id % 5 < 4");

    assertThat(result.metric(Metric.DOWNLOADED_BYTES)).isEqualTo(ifGpu(8 * 6000));
    assertThat(result.metric(Metric.GPU_PACKED_ROWS)).isEqualTo(ifGpu(4800));
  }

  /** RAPIDS leaves an operator to Spark if it has this tag. */
  @Test
  void rapidsIsAskedToLeaveWhatOurReaderTakes() {
    write(EVENTS);
    TreeNodeTag<Object> tag = new TreeNodeTag<>("rapids.gpu.supported");
    Function<String, List<Boolean>> marked =
        input ->
            assertThatQuery(TOTAL + input).operators(FileSourceScanExec.class).stream()
                .map(scan -> scan.getTagValue(tag).isDefined())
                .toList();

    assertThat(marked.apply("files WHERE x > 2")).containsExactly(true);
    assertThat(marked.apply("files JOIN (SELECT id x FROM range(9)) USING (x)"))
        .containsExactly(false);
    assertThat(
            assertThatQuery(TOTAL + "(SELECT id, k, 1 + lag(x) OVER (ORDER BY id) x FROM files)")
                .operators(ProjectColumnsExec.class))
        .isNotEmpty()
        .allMatch(between -> between.getTagValue(tag).isDefined());
    set(Setting.GPU_READER, false);
    assertThat(marked.apply("files")).containsExactly(false);
  }

  /** The small budget makes several tables of a file, and ends some in the middle of a batch. */
  @ParameterizedTest
  @ValueSource(strings = {"1g", "300k"})
  void filtersProjectionsUnionsAndJoinsLieBetween(String budget) {
    set(Setting.TASK_BYTES, budget);
    write(EVENTS);
    List<String> inputs =
        List.of(
            "files WHERE status <> 'void'",
            "files WHERE id % 3000 DIV 700 IN (0, 3)",
            "files WHERE id * id = 2",
            "(SELECT id, upper(k) k, x + 1 x, repeat(status, 200) s FROM files WHERE x > 2)",
            "(SELECT * FROM files UNION ALL SELECT -id - 1, k, NULL, 'new' FROM files WHERE x = 1)",
            "(SELECT * FROM files UNION ALL SELECT -id - 1, 'account-1', 1, NULL FROM range(99))",
            "(SELECT /*+ BROADCAST(r) */ files.*, y FROM files JOIN (SELECT id x, -id y FROM range(9)) r USING (x))",
            "(SELECT *, input_file_name() name FROM files)");
    for (String input : inputs) {
      QueryAssert result = run(TOTAL + input);
      assertThat(readers(result)).as(input).matches("gpuFiles=[24]");
    }
    run(
        "SELECT *, lag(status, 1, k) OVER (PARTITION BY x % 4 ORDER BY -id) FROM files WHERE x <> 5");
    set("spark.sql.codegen.hugeMethodLimit", 1);
    run(TOTAL + "(SELECT *, rand(1) r FROM files WHERE id % 3000 > 150) WHERE r > 0.1 OR id < 900");
  }

  @Test
  void theLeftSideOfABroadcastAsOfJoinIsDecodedToo() {
    set(Setting.TASK_BYTES, "300k");
    write(EVENTS);
    String query =
        "SELECT /*+ BROADCAST(r) */ l.*, t FROM files l LEFT JOIN range(0, 6000, 10) r(t) ON %s WHERE status <> 'void'";

    QueryAssert result =
        assertThatQuery(query.formatted("gpu_asof(id, t)"))
            .ranOnChosenEngine()
            .matchesInOrder(query.formatted("id div 10 * 10 = t"));

    assertThat(readers(result)).isEqualTo("gpuFiles=2");
  }

  @Test
  void partitionValuesMissingColumnsAndAMixOfReaders() {
    String path = folder.resolve("mixed").toString();
    session.sql(EVENTS).where("id % 3 = 0").write().parquet(path + "/p=a");
    session.sql(EVENTS).where("id % 3 = 1").drop("status").write().parquet(path + "/p=b");
    session
        .sql(EVENTS)
        .where("id % 3 = 2")
        .write()
        .option("parquet.writer.version", "v2")
        .parquet(path + "/p=c");
    session.read().option("mergeSchema", true).parquet(path).createOrReplaceTempView("files");
    set("spark.sql.files.minPartitionNum", 1);

    assertThat(readers(run(TOTAL + "files"))).isEqualTo("gpuFiles=4 filesOfOtherFormats=2");
    assertThat(readers(run(TOTAL + "files WHERE p = 'b'"))).isEqualTo("gpuFiles=2");
    assertLikeSparksReader(NUMBERED);
  }

  @Test
  void splitsSmallerThanARowGroup() {
    write(EVENTS, "parquet.block.size=20000");
    set("spark.sql.files.maxPartitionBytes", 5000);

    assertThat(assertDecodesAll().rows()).hasSize(6000);
  }

  @Test
  void aPushedFilterStillSkipsRowGroupsAndPages() {
    write(EVENTS, "parquet.block.size=10000");
    assertThat(run(TOTAL + "files WHERE id < 100").metric(Metric.DECODED_ROWS))
        .isBetween(100L, 1500L);

    write(EVENTS, "parquet.page.row.count.limit=200");
    assertThat(readers(run(TOTAL + "files WHERE id > 1000")))
        .isEqualTo("gpuFiles=1 filesWithSkippedPages=1");
  }

  @Test
  void aRowGroupLargerThanTheDeviceGoesInParts() {
    write(EVENTS, "parquet.page.row.count.limit=170");
    long once = assertDecodesAll().metric(Metric.UPLOADED_PAGE_BYTES);
    set(Setting.ENGINE_LIMIT_BYTES, "80k");

    assertThat(assertDecodesAll().metric(Metric.UPLOADED_PAGE_BYTES)).isGreaterThan(once);
  }

  @Test
  void whatFitsNoBudgetIsLeftToSpark() {
    write("SELECT xxhash64(id) h FROM range(0, 9000, 1, 1)");
    set(Setting.TASK_BYTES, "100k");
    assertLeftToSpark(Metric.FILES_OVER_BUDGET);

    write("SELECT repeat('x', 20000) s FROM range(0, 150, 1, 1)");
    set(Setting.TASK_BYTES, "64m");
    set(Setting.ENGINE_LIMIT_BYTES, "1m");
    assertLeftToSpark(Metric.FILES_OVER_BUDGET);
  }

  @Test
  void aShortDictionaryThatStandsForMuchText() {
    write("SELECT id, repeat(id % 2, 5000) s FROM range(0, 1500, 1, 1)");
    set(Setting.TASK_BYTES, "4m");

    assertDecodesAll();
  }

  @Test
  void autoLeavesSmallFilesToSpark() {
    write(EVENTS);
    set(Setting.ENGINE, "auto");
    assertThat(readers(run(TOTAL + "files"))).isEqualTo("smallFiles=2");

    set(Setting.MIN_GPU_READ_BYTES, "10k");
    assertThat(readers(run(TOTAL + "files"))).isEqualTo("gpuFiles=2");
  }

  @ParameterizedTest
  @CsvSource({"row_number, 'x DESC, id', 1, 5820", "rank, x, 3, 5400", "dense_rank, x, 2, 5000"})
  void aTopKDropsItsLosersOnTheEngine(String rank, String order, int limit, long leastDropped) {
    write(EVENTS);

    QueryAssert result = run(TOP.formatted(rank, "PARTITION BY k", order, limit));

    assertThat(result.metric(Metric.DROPPED_ROWS)).isBetween(leastDropped - 200, 5820L);
    assertThat(result.metric(Metric.DOWNLOADED_BYTES)).isZero();
  }

  /** A sample, cuts and carries are made of the rows, so they must not depend on the reader. */
  @ParameterizedTest
  @ValueSource(strings = {"", "PARTITION BY least(x, 2)"})
  void aSplitKeyHasTheSameTasksOnBothReaders(String partition) {
    write(EVENTS);
    set(Setting.PIECE_BYTES, "100k");
    String query =
        "SELECT id, k, sum(x / 7) OVER (%s ORDER BY k, id) total FROM files WHERE id % 9 > 0"
            .replace("%s", partition);

    run(query).splitsKeys();
    assertThat(taskSizes(query, true)).hasSizeGreaterThan(2).isEqualTo(taskSizes(query, false));
    assertLikeSparksReader("SELECT *, monotonically_increasing_id() FROM (%s)".formatted(query));
  }

  /** The shuffle is lost, and written again by the other reader. */
  @ParameterizedTest
  @CsvSource({
    "rank, 'x, id DIV 40', 900",
    "dense_rank, 'x, id DIV 40', 400",
    "row_number, x, 1000"
  })
  void aRetryOnTheOtherReaderKeepsATopKsWinners(String rank, String order, int limit) {
    assumeTrue(engine == TestEngine.CPU, "Only the host's decoders can be taken away.");
    write(EVENTS.replace("6000, 1, 2", "12000, 1, 4"));
    set(Setting.PIECE_BYTES, "100k");
    set("spark.sql.files.maxPartitionBytes", "100k");
    Dataset<Row> top = session.sql(TOP.formatted(rank, "PARTITION BY x > 20", order, limit));
    QueryAssert first = new QueryAssert(top).splitsKeys();
    String firstReaders = readers(first);

    Decoder.useOnCpu(null);
    Faults.loseShuffles((MapOutputTrackerMaster) SparkEnv.get().mapOutputTracker());
    QueryAssert second = new QueryAssert(top);

    assertThat(firstReaders).isEqualTo("gpuFiles=4");
    assertThat(readers(second)).isEqualTo("filesWithNoGpu=4");
    assertThat(exactly(second.rows())).isEqualTo(exactly(first.rows()));
  }

  /** The preview reads all the keys, and its reading is not counted as the window's. */
  @ParameterizedTest
  @ValueSource(strings = {"id", "s DESC"})
  void sortedFilesAreCutAlikeOnBothReaders(String order) {
    set(Setting.PIECE_BYTES, "500k");
    set("spark.sql.shuffle.partitions", 64);
    set("spark.sql.parquet.columnarReaderBatchSize", 4096);
    write("SELECT id, lpad(id, 6, '0') s FROM range(0, 80000, 1, 2)");
    String query = "SELECT *, sum(id) OVER (ORDER BY %s) FROM files".formatted(order);

    QueryAssert result = assertLikeSparksReader(query);

    assertThat(result.splitsKeys().metric(Metric.REPACKED_ROWS)).isZero();
    assertThat(result.metric(Metric.DECODED_ROWS)).isEqualTo(80_000);
    assertThat(taskSizes(query, true)).isEqualTo(taskSizes(query, false));
  }

  @Test
  void aWindowThatNeedsNoShuffleReadsDecodedColumnsToo() {
    session
        .sql(EVENTS)
        .write()
        .bucketBy(2, "k")
        .option("path", folder.resolve("b").toString())
        .saveAsTable("bucketed");
    try {
      QueryAssert result = run(TOTAL + "bucketed");

      assertThat(result.shuffles()).isZero();
      assertThat(result.metric(Metric.DECODED_ROWS)).isEqualTo(6000);
    } finally {
      session.sql("DROP TABLE bucketed");
    }
  }

  @Test
  void metadataColumnsKeepSparksReader() {
    String path = write(EVENTS);
    session
        .read()
        .parquet(path)
        .selectExpr("*", "_metadata.row_index", "_metadata.file_size")
        .createOrReplaceTempView("files");

    assertThat(run(TOTAL + "files").metric(Metric.DECODED_ROWS)).isZero();
  }

  /** The suite then checks that no memory is left. */
  @Test
  void aTaskThatFailsInTheMiddleOfAFileFreesIt() {
    write(EVENTS);

    assertThatThrownBy(
            () ->
                assertThatQuery(TOTAL + "files WHERE IF(id = 1500, raise_error('bad row'), true)"))
        .hasMessageContaining("bad row");
  }

  private List<Integer> taskSizes(String query, boolean onEngine) {
    set(Setting.GPU_READER, onEngine);
    List<Integer> sizes =
        session.sql(query).queryExecution().toRdd().toJavaRDD().glom().map(List::size).collect();
    set(Setting.GPU_READER, true);
    return sizes;
  }

  private QueryAssert run(String query) {
    return assertThatQuery(query).runsAsPrefixScan().matches(query);
  }

  private long ifGpu(long count) {
    return engine == TestEngine.GPU ? count : 0;
  }
}
