package io.gpuscan.spark;

import static io.gpuscan.sql.internal.interop.Scala.list;

import io.gpuscan.spark.internal.array.ArrayRules;
import io.gpuscan.spark.internal.asof.AsOfRules;
import io.gpuscan.spark.internal.info.Functions;
import io.gpuscan.spark.internal.info.Versions;
import io.gpuscan.spark.internal.plan.WindowRules;
import io.gpuscan.spark.internal.report.ReportRules;
import io.gpuscan.sql.internal.catalog.SqlFunction;
import io.gpuscan.sql.internal.window.CheckWindowCalls;
import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.spark.sql.SparkSessionExtensionsProvider;
import org.apache.spark.sql.catalyst.FunctionIdentifier;
import scala.Tuple3;
import scala.runtime.AbstractFunction1;
import scala.runtime.BoxedUnit;

/** The entry point: {@code spark.sql.extensions=io.gpuscan.spark.GpuScanExtensions}. */
public final class GpuScanExtensions extends AbstractFunction1<SparkSessionExtensions, BoxedUnit>
    implements SparkSessionExtensionsProvider {

  @Override
  public BoxedUnit apply(SparkSessionExtensions extensions) {
    Versions.checkSpark();
    for (SqlFunction function : Functions.all()) {
      extensions.injectFunction(
          new Tuple3<>(
              new FunctionIdentifier(function.name()),
              function.info(),
              arguments -> function.bind(list(arguments))));
    }
    extensions.injectPostHocResolutionRule(session -> new CheckWindowCalls());
    ReportRules.inject(extensions);
    AsOfRules.inject(extensions);
    WindowRules.inject(extensions);
    ArrayRules.inject(extensions);
    return BoxedUnit.UNIT;
  }
}
