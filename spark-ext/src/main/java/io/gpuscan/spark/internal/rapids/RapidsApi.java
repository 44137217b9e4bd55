package io.gpuscan.spark.internal.rapids;

import io.gpuscan.arrow.internal.column.Column;
import io.gpuscan.arrow.internal.column.Table;
import io.gpuscan.sql.internal.interop.Scala;
import java.lang.reflect.Constructor;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.LongConsumer;
import org.apache.spark.TaskContext;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import scala.Function0;

/**
 * The calls that put a table in RAPIDS' device memory, under its own rules for turns on the GPU and
 * for running out of memory. They go by reflection, since RAPIDS need not be on the class path.
 */
final class RapidsApi {
  private static final String CUDF = "ai.rapids.cudf.";
  private static final String PLUGIN = "com.nvidia.spark.rapids.";

  private final Object semaphore;
  private final Method awaitTurn;
  private final Method withRetry;
  private final Method cudfType;
  private final Method widthOfType;
  private final Method allocate;
  private final Method addressOf;
  private final Constructor<?> hostColumn;
  private final Method copyToDevice;
  private final Method asSparkVector;

  /** Throws if this version of RAPIDS lacks any of them. It starts nothing in RAPIDS or cuDF. */
  RapidsApi(ClassLoader loader) throws ReflectiveOperationException {
    Class<?> type = Class.forName(CUDF + "DType", false, loader);
    Class<?> buffer = Class.forName(CUDF + "HostMemoryBuffer", false, loader);
    Class<?> host = Class.forName(CUDF + "HostColumnVector", false, loader);
    Class<?> vector = Class.forName(PLUGIN + "GpuColumnVector", false, loader);
    Class<?> turns = Class.forName(PLUGIN + "GpuSemaphore$", false, loader);
    semaphore = turns.getField("MODULE$").get(null);
    awaitTurn = turns.getMethod("acquireIfNecessary", TaskContext.class);
    withRetry =
        Class.forName(PLUGIN + "RmmRapidsRetryIterator", false, loader)
            .getMethod("withRetryNoSplit", Function0.class);
    cudfType = vector.getMethod("getNonNestedRapidsType", DataType.class);
    widthOfType = type.getMethod("getSizeInBytes");
    allocate = buffer.getMethod("allocate", long.class);
    addressOf = buffer.getMethod("getAddress");
    hostColumn = host.getConstructor(type, long.class, Optional.class, buffer, buffer, buffer);
    copyToDevice = host.getMethod("copyToDevice");
    asSparkVector = vector.getMethod("from", copyToDevice.getReturnType(), DataType.class);
  }

  /** A copy of a table on the device. Whoever takes the batch closes it, as is RAPIDS' custom. */
  ColumnarBatch upload(Table table, List<DataType> types, TaskContext context) {
    call(awaitTurn, semaphore, context);
    Function0<ColumnarBatch> attempt = () -> attempt(table, types);
    return (ColumnarBatch) call(withRetry, null, attempt);
  }

  /** RAPIDS calls it again after it has freed memory, so a failure must leave nothing behind. */
  private ColumnarBatch attempt(Table table, List<DataType> types) {
    List<ColumnVector> vectors = new ArrayList<>();
    try {
      for (int i = 0; i < types.size(); i++) {
        vectors.add(upload(table.column(i), table.rows(), types.get(i)));
      }
      ColumnarBatch batch = new ColumnarBatch(vectors.toArray(ColumnVector[]::new), table.rows());
      vectors.clear();
      return batch;
    } finally {
      vectors.forEach(ColumnVector::close);
    }
  }

  private ColumnVector upload(Column source, int rows, DataType sparkType) {
    Object type = call(cudfType, null, sparkType);
    CudfColumn column = new CudfColumn(source, rows, (Integer) call(widthOfType, type));
    long nulls = column.nulls();
    List<Object> owned = new ArrayList<>();
    try {
      Object data = buffer(column.dataBytes(), column::writeData, owned);
      Object bitmap = nulls > 0 ? buffer(column.bitmapBytes(), column::writeBitmap, owned) : null;
      Object offsets =
          column.isText() ? buffer(column.offsetBytes(), column::writeOffsets, owned) : null;
      Object host = hostColumn.newInstance(type, rows, Optional.of(nulls), data, bitmap, offsets);
      // The column now owns the buffers.
      owned.clear();
      owned.add(host);
      return (ColumnVector) call(asSparkVector, null, call(copyToDevice, host), sparkType);
    } catch (ReflectiveOperationException failure) {
      throw unwrapped(failure);
    } finally {
      owned.forEach(RapidsApi::close);
    }
  }

  private Object buffer(long bytes, LongConsumer write, List<Object> owned) {
    Object buffer = call(allocate, null, bytes);
    owned.add(buffer);
    write.accept((Long) call(addressOf, buffer));
    return buffer;
  }

  private static void close(Object resource) {
    try {
      ((AutoCloseable) resource).close();
    } catch (Exception failure) {
      throw Scala.<RuntimeException>raise(failure);
    }
  }

  private static Object call(Method method, Object target, Object... arguments) {
    try {
      return method.invoke(target, arguments);
    } catch (ReflectiveOperationException failure) {
      throw unwrapped(failure);
    }
  }

  /** RAPIDS decides whether to try again by the class of what it threw. */
  private static RuntimeException unwrapped(ReflectiveOperationException failure) {
    return Scala.<RuntimeException>raise(
        failure instanceof InvocationTargetException ? failure.getCause() : failure);
  }
}
