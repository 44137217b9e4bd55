package io.gpuscan.spark.internal.interop;

import static io.gpuscan.sql.internal.interop.Scala.list;

import io.gpuscan.sql.internal.interop.Scala;
import java.io.Serializable;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.spark.Partition;
import org.apache.spark.TaskContext;
import org.apache.spark.rdd.AsyncRDDActions;
import org.apache.spark.rdd.DeterministicLevel;
import org.apache.spark.rdd.PartitionPruningRDD;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.util.Utils;
import scala.Enumeration;
import scala.Function1;
import scala.reflect.ClassTag;

/** Runs Java code over each partition of a parent. */
public final class TaskRdd<I, O> extends RDD<O> {
  /** The work of one task. */
  public interface Body<I, O> extends Serializable {
    Iterator<O> run(int partition, Iterator<I> input, TaskContext context);
  }

  private final Body<I, O> body;
  private boolean indeterminate;

  public TaskRdd(RDD<I> parent, Class<? super O> type, Body<I, O> body) {
    super(parent, ClassTag.<O>apply(type));
    this.body = body;
  }

  /** Whether a rerun of a task may give other rows. */
  public static boolean isIndeterminate(RDD<?> rdd) {
    return rdd.outputDeterministicLevel().equals(DeterministicLevel.INDETERMINATE());
  }

  /** Whether a rerun of a task gives the same rows in the same order. */
  public static boolean keepsOrder(RDD<?> rdd) {
    return rdd.outputDeterministicLevel().equals(DeterministicLevel.DETERMINATE());
  }

  /** Tells Spark to rerun everything that follows if it has to rerun one of these tasks. */
  public void markIndeterminate() {
    indeterminate = true;
  }

  /**
   * Runs a job, and returns the output of the chosen partitions. It travels as Java-serialised
   * bytes, because the application's serialiser may be Kryo, which cannot build records.
   */
  public static <O> List<O> collect(RDD<O> rdd, IntStream partitions) {
    TaskRdd<O, byte[]> bytes =
        new TaskRdd<>(
            rdd, byte[].class, (index, output, context) -> Pull.map(output, Utils::serialize));
    Set<Object> wanted = partitions.boxed().collect(Collectors.toSet());
    RDD<byte[]> chosen =
        PartitionPruningRDD.create(
            bytes, (Function1<Object, Object> & Serializable) wanted::contains);
    return list(Jobs.await(new AsyncRDDActions<>(chosen, bytes.elementClassTag()).collectAsync()))
        .stream()
        .map(item -> Utils.<O>deserialize(item, TaskRdd.class.getClassLoader()))
        .toList();
  }

  @Override
  public Enumeration.Value getOutputDeterministicLevel() {
    return indeterminate ? DeterministicLevel.INDETERMINATE() : super.getOutputDeterministicLevel();
  }

  @Override
  public Partition[] getPartitions() {
    return source().partitions();
  }

  @Override
  public scala.collection.Iterator<O> compute(Partition split, TaskContext context) {
    return Scala.toScala(
        body.run(split.index(), Scala.toJava(source().iterator(split, context)), context));
  }

  private RDD<I> source() {
    return firstParent(Scala.<I>anyTag());
  }

  /** What an operator gives: column batches if it can, and otherwise rows. */
  @SuppressWarnings("unchecked")
  public static RDD<Object> of(SparkPlan plan) {
    return (RDD<Object>) (plan.supportsColumnar() ? plan.executeColumnar() : plan.execute());
  }
}
