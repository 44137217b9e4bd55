package io.gpuscan.spark.internal.info;

import io.gpuscan.sql.internal.SqlFunctions;
import io.gpuscan.sql.internal.asof.AsOfMatch;
import io.gpuscan.sql.internal.catalog.SqlFunction;
import java.util.List;
import java.util.stream.Stream;

/** Every function that the extension registers. */
public final class Functions {
  private Functions() {}

  public static List<SqlFunction> all() {
    return Stream.concat(
            SqlFunctions.all().stream(), Stream.of(AsOfMatch.FUNCTION, GpuInfo.FUNCTION))
        .toList();
  }
}
