package io.gpuscan.spark.internal.exchange;

import static io.gpuscan.sql.internal.interop.Scala.seq;

import io.gpuscan.spark.internal.interop.Pull;
import io.gpuscan.spark.internal.payload.Payload;
import io.gpuscan.spark.internal.resources.TaskGuard;
import io.gpuscan.sql.internal.interop.Scala;
import java.io.Serializable;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.OptionalInt;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.apache.spark.Dependency;
import org.apache.spark.Partition;
import org.apache.spark.SparkContext;
import org.apache.spark.TaskContext;
import org.apache.spark.rdd.DeterministicLevel;
import org.apache.spark.rdd.RDD;
import scala.Enumeration;
import scala.collection.immutable.Seq;
import scala.reflect.ClassTag;

/**
 * Tasks that each read some parts of some shuffles. They are laid out only when Spark first needs
 * them, which may run jobs. If those fail or are cancelled, the next action tries again.
 */
public final class ReaderRdd<O> extends RDD<O> {
  /** The work of one task. */
  public interface Body<O> extends Serializable {
    Iterator<O> run(Supplier<Iterator<Payload>> input, TaskContext context);
  }

  /** What one task reads, and does with it. */
  public record Task<O>(List<RowShuffle.Read> reads, Body<O> body) implements Serializable {}

  private record Index(int index) implements Partition {}

  private final transient Supplier<List<Task<O>>> layout;
  private final transient OptionalInt partitions;
  private final transient Enumeration.Value determinism;
  private volatile List<Task<O>> tasks;

  /**
   * Runs no job. The layout is asked for when Spark first needs the tasks.
   *
   * @param partitions if given, the number of partitions to report, with empty tasks to fill it.
   *     The layout can then wait until a job runs. Spark asks for the partitions earlier than that,
   *     in code that would remember a failure for good.
   * @param determinism the {@link DeterministicLevel} of the tasks' output
   */
  public ReaderRdd(
      SparkContext context,
      Class<? super O> type,
      Supplier<List<Task<O>>> layout,
      OptionalInt partitions,
      Enumeration.Value determinism) {
    super(context, seq(List.of()), ClassTag.<O>apply(type));
    this.layout = layout;
    this.partitions = partitions;
    this.determinism = determinism;
  }

  /** For tasks that are known, over shuffles whose rows never change. */
  public static <O> ReaderRdd<O> of(
      SparkContext context, Class<? super O> type, List<Task<O>> tasks) {
    return new ReaderRdd<>(
        context, type, () -> tasks, OptionalInt.empty(), DeterministicLevel.UNORDERED());
  }

  @Override
  public Partition[] getPartitions() {
    return IntStream.range(0, partitions.orElseGet(() -> tasks().size()))
        .mapToObj(Index::new)
        .toArray(Partition[]::new);
  }

  @Override
  public Seq<Dependency<?>> getDependencies() {
    return seq(
        tasks().stream()
            .flatMap(task -> task.reads.stream())
            .map(read -> read.shuffle().dependency())
            .distinct()
            .toList());
  }

  @Override
  public Enumeration.Value getOutputDeterministicLevel() {
    return determinism;
  }

  @Override
  public scala.collection.Iterator<O> compute(Partition split, TaskContext context) {
    if (split.index() >= tasks.size()) {
      return Scala.toScala(Collections.emptyIterator());
    }
    Task<O> task = tasks.get(split.index());
    return Scala.toScala(
        task.body.run(
            () ->
                Pull.flatMap(
                    task.reads.iterator(),
                    read -> TaskGuard.openedLate(context, () -> read.open(context))),
            context));
  }

  private List<Task<O>> tasks() {
    if (tasks == null) {
      List<Task<O>> laidOut = layout.get();
      if (laidOut.size() > partitions.orElse(laidOut.size())) {
        throw new IllegalStateException(
            laidOut.size() + " tasks do not fit " + partitions.getAsInt() + " partitions.");
      }
      tasks = laidOut;
    }
    return tasks;
  }
}
