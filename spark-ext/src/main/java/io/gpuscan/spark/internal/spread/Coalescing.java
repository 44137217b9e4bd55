package io.gpuscan.spark.internal.spread;

import io.gpuscan.sql.internal.interop.Scala;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.spark.SparkContext;
import org.apache.spark.sql.catalyst.plans.logical.Command;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.V2WriteCommand;
import org.apache.spark.sql.execution.SQLExecution;
import org.apache.spark.sql.execution.datasources.noop.NoopTable$;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;
import org.apache.spark.sql.internal.SQLConf;

/**
 * Adaptive execution's settings for merging small partitions.
 *
 * @param fewest the partitions that a large shuffle should have at least
 * @param sizesFiles whether our tasks must follow these settings, because each task becomes an
 *     output file or the user has set one of them. Otherwise we use smaller tasks, which are
 *     faster.
 */
public record Coalescing(long leastBytes, long advisoryBytes, int fewest, boolean sizesFiles) {
  public static boolean isOn(SQLConf conf) {
    return conf.adaptiveExecutionEnabled() && conf.coalesceShufflePartitionsEnabled();
  }

  /** The size below which adaptive execution merges a partition into a neighbour. */
  public static long leastBytes(SQLConf conf) {
    return (Long) conf.getConf(SQLConf.COALESCE_PARTITIONS_MIN_PARTITION_SIZE());
  }

  /**
   * Reads the settings. They bind only the last stage of a query, because its partitions are the
   * result, and a write makes a file of each.
   */
  static Coalescing of(SQLConf conf, SparkContext context, boolean lastStage) {
    boolean parallel = (Boolean) conf.getConf(SQLConf.COALESCE_PARTITIONS_PARALLELISM_FIRST());
    boolean asked =
        Stream.of(
                SQLConf.ADVISORY_PARTITION_SIZE_IN_BYTES(),
                SQLConf.COALESCE_PARTITIONS_PARALLELISM_FIRST(),
                SQLConf.COALESCE_PARTITIONS_MIN_PARTITION_NUM(),
                SQLConf.COALESCE_PARTITIONS_MIN_PARTITION_SIZE())
            .anyMatch(setting -> conf.contains(setting.key()));
    return new Coalescing(
        leastBytes(conf),
        (Long) conf.getConf(SQLConf.ADVISORY_PARTITION_SIZE_IN_BYTES()),
        (Integer)
            Scala.optional(conf.getConf(SQLConf.COALESCE_PARTITIONS_MIN_PARTITION_NUM()))
                .orElse(parallel ? context.defaultParallelism() : 1),
        isOn(conf) && lastStage && (asked || mayWriteFiles(context)));
  }

  /** The size that adaptive execution would give each partition of a shuffle of this total size. */
  long bytesPerTask(long total) {
    return Math.max(leastBytes, Math.min(advisoryBytes, (total + fewest - 1) / fewest));
  }

  /**
   * Whether the running query is a command that may write files. A command such as Delta's does its
   * writing in a nested query, so the outermost query is checked as well as the current one.
   */
  private static boolean mayWriteFiles(SparkContext context) {
    return Stream.of(SQLExecution.EXECUTION_ID_KEY(), SQLExecution.EXECUTION_ROOT_ID_KEY())
        .map(context::getLocalProperty)
        .filter(Objects::nonNull)
        .map(id -> SQLExecution.getQueryExecution(Long.parseLong(id)))
        .anyMatch(
            query ->
                query != null
                    && query.analyzed() instanceof Command
                    && !discardsRows(query.analyzed()));
  }

  private static boolean discardsRows(LogicalPlan command) {
    return command instanceof V2WriteCommand write
        && write.table() instanceof DataSourceV2Relation sink
        && sink.table() instanceof NoopTable$;
  }
}
