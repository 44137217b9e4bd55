package io.gpuscan.spark;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpuscan.spark.internal.config.Setting;
import io.gpuscan.spark.internal.resources.Metric;
import org.apache.spark.SparkConf;
import org.apache.spark.SparkEnv;
import org.apache.spark.TaskContext;
import org.apache.spark.memory.MemoryConsumer;
import org.apache.spark.memory.TaskMemoryManager;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.types.DataTypes;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Spark has 60 MiB of execution memory, for its one task. */
class SmallExecutorTest extends EngineSuite {
  @Override
  public SparkConf conf() {
    return super.conf()
        .setMaster("local[1]")
        .set("spark.testing.memory", "" + (450 << 20))
        .set("spark.memory.fraction", "0.4");
  }

  @Test
  void aBudgetAboveTheTasksShareLeavesRoomForTheNextOperator() {
    set(Setting.TASK_BYTES, "1g");
    set("spark.sql.shuffle.partitions", 1);
    String query =
        "SELECT sum(n) FROM (SELECT count(*) n FROM (SELECT k, gpu_cumsum(t) OVER (PARTITION BY k ORDER BY t) c"
            + " FROM (SELECT id % 1000 k, id t FROM range(0, 1500000, 1, 2))) GROUP BY k, c)";

    assertThat(assertThatQuery(query).runsAsPrefixScan().spills().column(0))
        .containsExactly(1500000L);
  }

  /**
   * Cached data takes half of the memory, and Spark will not evict it. A percentile with a
   * frequency stays with Spark.
   */
  @ParameterizedTest
  @ValueSource(
      strings = {
        "lag(x) OVER w",
        "percentile(x, 0.5, 2) OVER (PARTITION BY k ORDER BY t ROWS 1 PRECEDING)"
      })
  void aWindowRunsBesideCachedData(String other) {
    set("spark.sql.inMemoryColumnarStorage.compressed", false);
    useFixedPartitions(2);
    Dataset<Row> big =
        session.sql("SELECT id, sha2(string(id), 256) a FROM range(0, 400000, 1, 16)").cache();
    big.count();
    assertThat(SparkEnv.get().memoryManager().storageMemoryUsed()).isGreaterThan(25L << 20);
    String query =
        """
        SELECT sum(c), sum(l), sum(crc32(s)) FROM (SELECT s, gpu_cumsum(x) OVER w c, %s l
          FROM (SELECT id %% 4 k, id t, xxhash64(id) %% 1000000 x, md5(string(id)) s FROM range(0, 400000, 1, 4))
          WINDOW w AS (PARTITION BY k ORDER BY t))
        """
            .formatted(other);
    try {
      assertThatQuery(query).usesPrefixScan().matches(Sql.builtin(query));
    } finally {
      big.unpersist(true);
    }
  }

  /** Each join ends before its window's rows do, and all of them run in one task. */
  @Test
  void aMergeJoinFreesTheRowsThatItDidNotRead() {
    useFixedPartitions(40);
    view(
        "wide",
        "SELECT id * 3 % 1000003 id, id % 1000 k, repeat(sha2(string(id), 256), 16) s FROM range(0, 80000, 1, 4)");
    String query =
        """
        SELECT count(*), sum(c), sum(crc32(s)) FROM (SELECT /*+ COALESCE(1) */ a.s, a.c
          FROM (SELECT *, gpu_cumsum(k) OVER (PARTITION BY id ORDER BY k) c FROM wide) a
          JOIN (SELECT xxhash64(id) % 10000 id FROM range(20000)) b USING (id))
        """;
    QueryAssert result = assertThatQuery(query).runsAsPrefixScan().matches(Sql.builtin(query));
    assertThat(result.metric(Metric.SPILL_BYTES)).as("nothing was left to evict").isZero();
  }

  @Test
  void threeWindowsInOneTaskLeaveSparksOperatorsTheirMemory() {
    useFixedPartitions(2);
    view(
        "wide",
        "SELECT id n, id * 3 % 1000003 id, id % 1000 k, repeat(sha2(string(id), 256), 8) s FROM range(0, 40000, 1, 4)");
    String query =
        """
        SELECT count(*), sum(total), sum(checks) FROM (
          SELECT id, sum(a.c + b.c + e.c) total, sum(crc32(a.s) + crc32(b.s) + crc32(e.s)) checks
          FROM (SELECT *, gpu_cumsum(k) OVER (PARTITION BY id ORDER BY k) c FROM wide WHERE n < 39000) a
          JOIN (SELECT *, gpu_cummax(k) OVER (PARTITION BY id ORDER BY k) c FROM wide WHERE n < 39001) b USING (id)
          JOIN (SELECT *, gpu_cummin(k) OVER (PARTITION BY id ORDER BY k) c FROM wide WHERE n < 39002) e USING (id)
          GROUP BY id)
        """;
    assertThatQuery(query).runsAsPrefixScan().spills().matches(Sql.builtin(query));
  }

  /**
   * The UDF stands for an operator of Spark's that needs all the memory, half-way through a batch.
   */
  @Test
  void resultsMoveToDiskWhenSparkAsksForTheirMemory() {
    useFixedPartitions(1);
    UDF1<Long, Long> grab =
        id -> {
          if (id != 1000) {
            return 0L;
          }
          TaskMemoryManager manager = TaskContext.get().taskMemoryManager();
          MemoryConsumer consumer =
              new MemoryConsumer(manager, manager.getTungstenMemoryMode()) {
                @Override
                public long spill(long size, MemoryConsumer trigger) {
                  return 0;
                }
              };
          long granted = consumer.acquireMemory(58 << 20);
          consumer.freeMemory(granted);
          return granted;
        };
    session.udf().register("grab", grab, DataTypes.LongType);
    String query =
        """
        SELECT max(granted), count_if(s = string(id) AND before <=> string(nullif(id - 1, -1)) AND c = id + 1) FROM (
          SELECT *, grab(id) granted FROM (SELECT id, s, lag(s) OVER w before, gpu_cumsum(1) OVER w c
            FROM (SELECT id, id * 0 k, string(id) s FROM range(0, 100000, 1, 2)) WINDOW w AS (PARTITION BY k ORDER BY id)))
        """;
    assertThat(assertThatQuery(query).runsAsPrefixScan().spills().rows())
        .containsExactly(RowFactory.create(58L << 20, 100000L));
  }

  private void useFixedPartitions(int partitions) {
    set("spark.sql.autoBroadcastJoinThreshold", -1);
    set("spark.sql.adaptive.coalescePartitions.enabled", false);
    set("spark.sql.shuffle.partitions", partitions);
  }
}
