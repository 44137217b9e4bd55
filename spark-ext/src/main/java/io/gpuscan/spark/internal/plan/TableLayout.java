package io.gpuscan.spark.internal.plan;

import static io.gpuscan.sql.internal.interop.Scala.list;

import io.gpuscan.arrow.internal.column.ColumnType;
import io.gpuscan.arrow.internal.function.Holistic;
import io.gpuscan.arrow.internal.function.WindowFunction;
import io.gpuscan.arrow.internal.function.WindowSpec;
import io.gpuscan.arrow.internal.sort.SortKey;
import io.gpuscan.arrow.internal.sort.WindowKeys;
import io.gpuscan.spark.internal.config.TaskConf;
import io.gpuscan.spark.internal.exec.WindowJob;
import io.gpuscan.spark.internal.resources.Metrics;
import io.gpuscan.spark.internal.vectors.Encoding;
import io.gpuscan.sql.internal.interop.Trees;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.KnownFloatingPointNormalized;
import org.apache.spark.sql.catalyst.expressions.NullsFirst$;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.expressions.WindowExpression;
import org.apache.spark.sql.catalyst.optimizer.NormalizeNaNAndZero;
import org.apache.spark.sql.internal.SQLConf;
import scala.collection.Seq;

/**
 * Lays out the table that the engines see: the child's columns, then any computed keys and
 * arguments.
 */
final class TableLayout {
  private final Seq<Attribute> input;
  private final List<Expression> columns = new ArrayList<>();

  private TableLayout(Seq<Attribute> input) {
    this.input = input;
    for (Attribute attribute : list(input)) {
      columns.add(new BoundReference(columns.size(), attribute.dataType(), true));
    }
  }

  static WindowJob job(PrefixScanExec scan, TaskConf conf, Metrics metrics, UUID name) {
    TableLayout layout = new TableLayout(scan.child().output());
    List<SortKey> partitionKeys =
        list(scan.partitionSpec()).stream()
            .flatMap(key -> KeyColumns.of(unnormalised(key)).stream())
            .map(column -> SortKey.ascending(layout.indexOf(column)))
            .toList();
    List<SortKey> orderKeys =
        varying(scan.orderSpec()).stream()
            .flatMap(order -> layout.sortKeys(order).stream())
            .toList();
    List<WindowFunction> functions = new ArrayList<>();
    List<Integer> passed = scan.passedColumns();
    List<Attribute> output = list(scan.output());
    List<Integer> indices = new ArrayList<>(IntStream.range(0, passed.size()).boxed().toList());
    List<String> names =
        new ArrayList<>(output.stream().limit(passed.size()).map(Attribute::name).toList());
    for (Expression call : scan.calls()) {
      for (WindowFunction function :
          layout.translate((WindowExpression) call, scan.conf()).functions()) {
        if (!functions.contains(function)) {
          functions.add(function);
        }
        int first =
            passed.size()
                + functions.subList(0, functions.indexOf(function)).stream()
                    .mapToInt(earlier -> earlier.resultTypes().size())
                    .sum();
        // All the results of a list or a set become one column.
        int count = function instanceof Holistic.Members ? 1 : function.resultTypes().size();
        for (int result = 0; result < count; result++) {
          indices.add(first + result);
          names.add(Translator.function((WindowExpression) call).prettyName());
        }
      }
    }
    List<ColumnType> types =
        layout.columns.stream().map(column -> Encoding.of(column.dataType()).columnType()).toList();
    return new WindowJob(
        layout.columns,
        new WindowSpec(
            types, new WindowKeys(partitionKeys, orderKeys, List.of()), functions, passed),
        IntStream.range(0, indices.size())
            .mapToObj(
                i ->
                    new WindowJob.OutputColumn(
                        indices.get(i), output.get(i).dataType(), names.get(i)))
            .toList(),
        scan.topK().orElse(null),
        conf,
        metrics,
        name);
  }

  /** Leaves out constant keys, as in ORDER BY 1, since they order nothing. */
  static List<SortOrder> varying(Seq<SortOrder> order) {
    return list(order).stream().filter(key -> !key.child().foldable()).toList();
  }

  /**
   * Strips Spark's normalisation of -0.0 and NaN from a key. Our sort and hash already treat them
   * that way, so it would only cost a computed column.
   */
  static Expression unnormalised(Expression key) {
    return key instanceof KnownFloatingPointNormalized known
            && known.child() instanceof NormalizeNaNAndZero normalise
        ? normalise.child()
        : key;
  }

  /**
   * The sort keys for one ORDER BY item. NULLS FIRST or LAST applies only to the key as a whole: a
   * NULL field of a struct is always the least value.
   */
  private List<SortKey> sortKeys(SortOrder order) {
    List<SortKey> keys = new ArrayList<>();
    for (Expression column : KeyColumns.of(order.child())) {
      boolean nullsFirst =
          keys.isEmpty() ? order.nullOrdering() instanceof NullsFirst$ : order.isAscending();
      keys.add(new SortKey(indexOf(column), !order.isAscending(), nullsFirst));
    }
    return keys;
  }

  private Translation translate(WindowExpression window, SQLConf conf) {
    try {
      return new Translator(window, this::indexOf, conf).translate();
    } catch (Unsupported changed) {
      throw new IllegalStateException(
          window + " was planned as a scan, but " + changed.getMessage(), changed);
    }
  }

  private int indexOf(Expression expression) {
    Expression bound = Trees.bind(expression, input);
    if (bound instanceof BoundReference field) {
      return field.ordinal();
    }
    if (!columns.contains(bound)) {
      columns.add(bound);
    }
    return columns.indexOf(bound);
  }
}
