package io.gpuscan.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.spark.TaskContext;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.SQLContext;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.sources.BaseRelation;
import org.apache.spark.sql.sources.TableScan;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The windows of one query run their jobs side by side, and end with it. */
@ParameterizedClass(name = "adaptive {0}")
@ValueSource(booleans = {true, false})
class SiblingWindowsTest extends SparkSuite {
  private static final String WINDOW =
      "SELECT gpu_cumsum(x) OVER (PARTITION BY id %% 3 ORDER BY id) c FROM (SELECT id, %s(id) x FROM one WHERE id < %d)";

  /** Only a test that fails waits this long. */
  private static final long PATIENCE_SECONDS = 60;

  private static final AtomicBoolean STOPPED = new AtomicBoolean();
  private static volatile CountDownLatch running;

  @Parameter boolean adaptive;

  @BeforeEach
  void registerFunctions() {
    set("spark.sql.adaptive.enabled", adaptive);
    // Two partitions need a shuffle, and only the first holds its core for long.
    view("one", "SELECT id FROM range(0, 20, 1, 2) WHERE id < 10");
    running = new CountDownLatch(2);
    STOPPED.set(false);
    register("meet", id -> id == 0 ? meet() : id);
    register(
        "give_up",
        id -> {
          meet();
          throw new IllegalStateException("this branch fails");
        });
    register("linger", id -> id == 0 ? meet() + linger() : id);
  }

  /** Each template has one window in a branch. The two meet only if they run at the same time. */
  @ParameterizedTest
  @ValueSource(
      strings = {"#", "SELECT max(c) FROM (#)", "SELECT gpu_cumsum(c) OVER (ORDER BY c) FROM (#)"})
  void theirMapStagesRunAtTheSameTime(String template) {
    String query =
        template.replace("#", WINDOW.formatted("meet", 5))
            + " UNION ALL "
            + template.replace("#", WINDOW.formatted("meet", 6));

    assertThatQuery(query).runsAsPrefixScan().matches(Sql.builtin(query));
  }

  /** Every Spark starts the stage of a cache on the thread that must also start the next stage. */
  @Test
  void sparksOwnStageStartsWhileItsThreadWaitsForAWindow() {
    assumeTrue(adaptive, "Without it, Spark starts none of its own stages until ours are done.");
    session.sql(WINDOW.formatted("meet", 5)).cache().createOrReplaceTempView("cached");
    String query =
        "SELECT max(c) FROM cached UNION ALL SELECT max(meet(id)) FROM one GROUP BY id % 2";

    assertThat(assertThatQuery(query).column(0)).containsExactlyInAnyOrder(5L, 8L, 9L);
    session.catalog().clearCache();
  }

  @Test
  void aSourceMayRunAWindowWhileItsReaderIsPlanned() {
    String largest = "SELECT max(c) c FROM (" + WINDOW.formatted("abs", 5) + ")";
    session
        .baseRelationToDataFrame(new QueryRelation(session, largest))
        .createOrReplaceTempView("source");

    assertThat(assertThatQuery("SELECT c FROM source").column(0)).containsExactly(5L);
  }

  /** Spark calls {@code buildScan} while it plans, and {@code toRdd} runs the adaptive stages. */
  private static final class QueryRelation extends BaseRelation implements TableScan {
    private final SparkSession session;
    private final String query;

    QueryRelation(SparkSession session, String query) {
      this.session = session;
      this.query = query;
    }

    @Override
    public SQLContext sqlContext() {
      return session.sqlContext();
    }

    @Override
    public StructType schema() {
      return session.sql(query).schema();
    }

    @Override
    public RDD<Row> buildScan() {
      return session
          .sql(query)
          .queryExecution()
          .toRdd()
          .toJavaRDD()
          .map(row -> RowFactory.create(row.getLong(0)))
          .rdd();
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "# UNION ALL SELECT gpu_cumsum(give_up(id)) OVER (PARTITION BY id % 2 ORDER BY id) FROM one",
        "SELECT max(c) FROM (#) UNION ALL SELECT max(give_up(id)) FROM one GROUP BY id % 2",
        "SELECT max(give_up(id)) FROM one GROUP BY id % 2 UNION ALL SELECT max(c) FROM (#)"
      })
  void aFailedBranchStopsTheOthers(String template) throws InterruptedException {
    assumeTrue(adaptive, "Without it, Spark starts none of its own stages until ours are done.");
    String query = template.replace("#", WINDOW.formatted("linger", 5));

    assertThatThrownBy(() -> assertThatQuery(query)).hasStackTraceContaining("this branch fails");

    assertNothingLeft();
    assertThat(STOPPED).isTrue();
  }

  private void register(String name, UDF1<Long, Long> function) {
    session.udf().register(name, function, DataTypes.LongType);
  }

  private static long meet() throws InterruptedException {
    running.countDown();
    if (!running.await(PATIENCE_SECONDS, TimeUnit.SECONDS)) {
      throw new IllegalStateException("The other branch did not start.");
    }
    return 0;
  }

  private static long linger() throws InterruptedException {
    try {
      for (int wait = 0;
          wait < 100 * PATIENCE_SECONDS && !TaskContext.get().isInterrupted();
          wait++) {
        Thread.sleep(10);
      }
    } finally {
      STOPPED.set(TaskContext.get().isInterrupted());
    }
    return 0;
  }
}
