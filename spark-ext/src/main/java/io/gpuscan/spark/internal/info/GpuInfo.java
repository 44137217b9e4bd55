package io.gpuscan.spark.internal.info;

import static io.gpuscan.sql.internal.interop.Scala.seq;

import io.gpuscan.arrow.GpuUnavailableException;
import io.gpuscan.spark.internal.config.EngineChoice;
import io.gpuscan.spark.internal.config.Setting;
import io.gpuscan.spark.internal.config.Settings;
import io.gpuscan.spark.internal.resources.SharedGpu;
import io.gpuscan.sql.internal.catalog.SqlFunction;
import io.gpuscan.sql.internal.interop.JavaExpression;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.TaskContext;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.codegen.CodegenContext;
import org.apache.spark.sql.catalyst.expressions.codegen.CodegenFallback;
import org.apache.spark.sql.catalyst.expressions.codegen.ExprCode;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.unsafe.types.UTF8String;
import scala.collection.immutable.Seq;

/**
 * Reports on the executor that evaluates it, which may have a GPU where the driver has none:
 *
 * <pre>SELECT gpu_info()</pre>
 */
public final class GpuInfo extends JavaExpression implements CodegenFallback {
  public static final SqlFunction FUNCTION =
      new SqlFunction(
          "gpu_info",
          List.of(),
          "A struct with an executor's version, engine, device and driver. If it cannot use a GPU, the field problem says why.",
          "misc_funcs",
          "SELECT gpu_info().version",
          List.of(Versions.ours()),
          call -> new GpuInfo(Settings.of(SQLConf.get()).engine()));

  private static final List<String> FIELDS =
      List.of("version", "engine", "device", "driver", "problem");

  private final EngineChoice choice;

  public GpuInfo(EngineChoice choice) {
    this.choice = choice;
  }

  @Override
  public Object eval(InternalRow input) {
    if (choice == EngineChoice.CPU) {
      return row("cpu", null, null, Setting.ENGINE.key() + " is cpu");
    }
    try {
      String[] parts = SharedGpu.open(TaskContext.get()).engine().description().split(", (?=CUDA)");
      return row("gpu", parts[0], parts[1], null);
    } catch (GpuUnavailableException missing) {
      return row(choice == EngineChoice.AUTO ? "cpu" : "none", null, null, missing.getMessage());
    }
  }

  @Override
  public ExprCode doGenCode(CodegenContext context, ExprCode result) {
    return CodegenFallback.super.doGenCode(context, result);
  }

  private static InternalRow row(String engine, String device, String driver, String problem) {
    return new GenericInternalRow(
        Stream.of(Versions.ours(), engine, device, driver, problem)
            .map(UTF8String::fromString)
            .toArray());
  }

  @Override
  public DataType dataType() {
    return DataTypes.createStructType(
        FIELDS.stream()
            .map(name -> DataTypes.createStructField(name, DataTypes.StringType, true))
            .toList());
  }

  @Override
  public boolean nullable() {
    return false;
  }

  @Override
  public String prettyName() {
    return FUNCTION.name();
  }

  @Override
  public Seq<Expression> children() {
    return seq(List.of());
  }

  @Override
  public Expression withNewChildrenInternal(
      scala.collection.immutable.IndexedSeq<Expression> none) {
    return this;
  }

  @Override
  public List<Object> elements() {
    return List.of(choice);
  }
}
