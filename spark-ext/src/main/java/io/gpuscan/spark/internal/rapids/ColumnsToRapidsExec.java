package io.gpuscan.spark.internal.rapids;

import static io.gpuscan.sql.internal.interop.Scala.list;
import static io.gpuscan.sql.internal.interop.Scala.seq;

import io.gpuscan.spark.internal.config.TaskConf;
import io.gpuscan.spark.internal.interop.JavaUnaryExec;
import io.gpuscan.spark.internal.interop.TaskRdd;
import io.gpuscan.spark.internal.resources.Metric;
import io.gpuscan.spark.internal.resources.Metrics;
import io.gpuscan.spark.internal.resources.TaskScope;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.metric.SQLMetric;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import scala.collection.immutable.Seq;

/**
 * Stands for RAPIDS' {@code HostColumnarToGpu} above a window. That operator copies one value at a
 * time, and this one copies whole columns.
 */
public final class ColumnsToRapidsExec extends JavaUnaryExec {
  private static final Logger LOG = LoggerFactory.getLogger(ColumnsToRapidsExec.class);
  private static final String RAPIDS_OWN = "com.nvidia.spark.rapids.HostColumnarToGpu";

  /** With decimals, the types that cuDF stores as we do. */
  private static final Set<DataType> FLAT =
      Set.of(
          DataTypes.BooleanType,
          DataTypes.ByteType,
          DataTypes.ShortType,
          DataTypes.IntegerType,
          DataTypes.LongType,
          DataTypes.FloatType,
          DataTypes.DoubleType,
          DataTypes.DateType,
          DataTypes.TimestampType,
          DataTypes.StringType);

  /** RAPIDS has a class loader of its own, which a task finds through this class. */
  private final Class<?> replaced;

  private Metrics metrics;

  public ColumnsToRapidsExec(Class<?> replaced, SparkPlan child) {
    super(child);
    this.replaced = replaced;
  }

  /** Ours in place of RAPIDS' upload, if that is what the operator is, and if ours can do it. */
  public static SparkPlan inPlaceOf(SparkPlan operator) {
    if (!operator.getClass().getName().equals(RAPIDS_OWN)
        || operator.output().isEmpty()
        || !list(operator.output()).stream().allMatch(column -> isFlat(column.dataType()))) {
      return operator;
    }
    try {
      new RapidsApi(operator.getClass().getClassLoader());
    } catch (ReflectiveOperationException | LinkageError missing) {
      LOG.warn(
          "This RAPIDS takes a window's result value by value, as it lacks {}.",
          missing.toString());
      return operator;
    }
    return new ColumnsToRapidsExec(operator.getClass(), operator.children().head());
  }

  private static boolean isFlat(DataType type) {
    return type instanceof DecimalType || FLAT.contains(type);
  }

  @Override
  public RDD<ColumnarBatch> doExecuteColumnar() {
    List<DataType> types = list(output()).stream().map(Attribute::dataType).toList();
    TaskConf conf = TaskConf.of(conf(), sparkContext());
    Metrics counted = ownMetrics();
    Class<?> ofRapids = replaced;
    return new TaskRdd<ColumnarBatch, ColumnarBatch>(
        child().executeColumnar(),
        ColumnarBatch.class,
        (partition, batches, context) -> {
          RapidsApi rapids = api(ofRapids);
          return new Uploads<>(
              batches,
              types,
              new TaskScope(context, conf, counted),
              table -> {
                counted.add(Metric.OUTPUT_ROWS, table.rows());
                return counted.timed(Metric.COPY_TIME, () -> rapids.upload(table, types, context));
              });
        });
  }

  private static RapidsApi api(Class<?> ofRapids) {
    try {
      return new RapidsApi(ofRapids.getClassLoader());
    } catch (ReflectiveOperationException missing) {
      throw new IllegalStateException("This executor's RAPIDS is not the driver's.", missing);
    }
  }

  @Override
  public boolean supportsColumnar() {
    return true;
  }

  @Override
  public RDD<InternalRow> doExecute() {
    return child().execute();
  }

  @Override
  public Seq<Attribute> output() {
    return seq(child().output());
  }

  @Override
  public scala.collection.immutable.Map<String, SQLMetric> metrics() {
    return ownMetrics().byKey();
  }

  private synchronized Metrics ownMetrics() {
    if (metrics == null) {
      metrics =
          new Metrics(
              sparkContext(), EnumSet.of(Metric.OUTPUT_ROWS, Metric.PEAK_BYTES, Metric.COPY_TIME));
    }
    return metrics;
  }

  @Override
  public scala.collection.Iterator<Object> stringArgs() {
    return seq(List.of()).iterator();
  }

  @Override
  public SparkPlan withNewChildInternal(SparkPlan child) {
    return new ColumnsToRapidsExec(replaced, child);
  }

  @Override
  public List<Object> elements() {
    return List.of(replaced, child());
  }
}
