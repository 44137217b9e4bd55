import static io.gpuscan.sql.GpuFunctions.gpu_cumsum;
import static org.apache.spark.sql.functions.col;

import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.expressions.Window;

/** Prints the running totals of 1 to 4. */
public final class Main {
  public static void main(String[] arguments) {
    SparkSession spark =
        SparkSession.builder()
            .master("local[2]")
            .config("spark.driver.host", "127.0.0.1")
            .config("spark.ui.enabled", false)
            .config("spark.sql.extensions", "io.gpuscan.spark.GpuScanExtensions")
            .getOrCreate();
    System.out.println(
        spark.range(1, 5).select(gpu_cumsum(col("id")).over(Window.orderBy("id"))).collectAsList());
    spark.stop();
  }
}
