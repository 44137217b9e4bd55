package io.gpuscan.spark.internal.asof;

import static io.gpuscan.sql.internal.interop.Scala.list;
import static io.gpuscan.sql.internal.interop.Scala.seq;

import io.gpuscan.spark.internal.interop.TaskRdd;
import io.gpuscan.sql.internal.interop.CaseClass;
import io.gpuscan.sql.internal.interop.Scala;
import io.gpuscan.sql.internal.interop.Trees;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.AttributeSet;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.JoinedRow;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.catalyst.expressions.codegen.CodegenContext;
import org.apache.spark.sql.catalyst.expressions.codegen.ExprCode;
import org.apache.spark.sql.catalyst.expressions.codegen.GenerateUnsafeProjection;
import org.apache.spark.sql.catalyst.expressions.codegen.JavaCode;
import org.apache.spark.sql.catalyst.plans.physical.BroadcastDistribution;
import org.apache.spark.sql.catalyst.plans.physical.Distribution;
import org.apache.spark.sql.catalyst.plans.physical.IdentityBroadcastMode$;
import org.apache.spark.sql.catalyst.plans.physical.Partitioning;
import org.apache.spark.sql.catalyst.plans.physical.UnspecifiedDistribution$;
import org.apache.spark.sql.execution.CodegenSupport;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.types.DataType;
import scala.collection.immutable.Seq;

/**
 * Adds to each left row the closest broadcast right row for each {@link Look}, as a struct or NULL.
 * It is part of Spark's generated loop, and keeps the partitions and the order of the left side.
 */
public final class BroadcastAsOfExec extends SparkPlan implements CodegenSupport, CaseClass {
  private final Seq<Expression> leftOrder;
  private final Seq<Look> looks;
  private final Seq<Attribute> found;
  private final SparkPlan left;
  private final SparkPlan right;
  private CodegenSupport parent;

  /**
   * The right side has the columns that {@link RightRows} takes.
   *
   * @param leftOrder the keys, and last the time
   */
  public BroadcastAsOfExec(
      Seq<Expression> leftOrder,
      Seq<Look> looks,
      Seq<Attribute> found,
      SparkPlan left,
      SparkPlan right) {
    this.leftOrder = leftOrder;
    this.looks = looks;
    this.found = found;
    this.left = left;
    this.right = right;
  }

  @Override
  public Seq<Attribute> output() {
    return seq(Stream.concat(list(left.output()).stream(), list(found).stream()).toList());
  }

  @Override
  public AttributeSet producedAttributes() {
    return AttributeSet.apply(Scala.<Expression>seq(list(found)));
  }

  @Override
  public Seq<Distribution> requiredChildDistribution() {
    return seq(
        List.<Distribution>of(
            UnspecifiedDistribution$.MODULE$,
            new BroadcastDistribution(IdentityBroadcastMode$.MODULE$)));
  }

  @Override
  public Partitioning outputPartitioning() {
    return left.outputPartitioning();
  }

  @Override
  public Seq<SortOrder> outputOrdering() {
    return seq(left.outputOrdering());
  }

  private List<Expression> boundKeys() {
    return list(leftOrder).stream().limit(leftOrder.size() - 1).map(this::bound).toList();
  }

  private Expression bound(Expression expression) {
    return Trees.bind(expression, seq(left.output()));
  }

  private static List<DataType> types(SparkPlan plan) {
    return list(plan.output()).stream().map(Attribute::dataType).toList();
  }

  @Override
  public RDD<InternalRow> doExecute() {
    Broadcast<InternalRow[]> broadcast = right.executeBroadcast();
    List<DataType> sentTypes = types(right);
    List<DataType> outputTypes = types(this);
    List<Expression> keys = boundKeys();
    Expression time = bound(leftOrder.last());
    List<Look> wanted = list(looks);
    return new TaskRdd<InternalRow, InternalRow>(
        left.execute(),
        InternalRow.class,
        (partition, rows, context) -> {
          RightRows rights = RightRows.of(broadcast, sentTypes);
          UnsafeProjection keyOf = UnsafeProjection.create(Scala.<Expression>seq(keys));
          UnsafeProjection timeOf = UnsafeProjection.create(time);
          UnsafeProjection result = UnsafeProjection.create(outputTypes.toArray(DataType[]::new));
          InternalRow candidates = new GenericInternalRow(wanted.size());
          JoinedRow joined = new JoinedRow();
          // Its next() makes the row, so hasNext() cannot overwrite one that is still being read.
          return Scala.toJava(
              Scala.toScala(rows)
                  .<InternalRow>map(
                      row -> {
                        UnsafeRow key = keyOf.apply(row);
                        Object at = timeOf.apply(row).get(0, time.dataType());
                        for (int i = 0; i < wanted.size(); i++) {
                          candidates.update(
                              i,
                              at == null
                                  ? null
                                  : rights.find(key, RightRows.orderedValue(at), wanted.get(i)));
                        }
                        return result.apply(joined.apply(row, candidates));
                      }));
        });
  }

  @Override
  public Seq<RDD<InternalRow>> inputRDDs() {
    return seq(((CodegenSupport) left).inputRDDs());
  }

  @Override
  public String doProduce(CodegenContext context) {
    return ((CodegenSupport) left).produce(context, this);
  }

  @Override
  public boolean needCopyResult() {
    return ((CodegenSupport) left).needCopyResult();
  }

  /** Spark calls this with Scala 2.13. */
  public String doConsume(CodegenContext context, Seq<ExprCode> values, ExprCode row) {
    return lookUp(context, list(values));
  }

  /** Spark calls this with Scala 2.12. */
  public String doConsume(
      CodegenContext context, scala.collection.Seq<ExprCode> values, ExprCode row) {
    return lookUp(context, list(values));
  }

  private String lookUp(CodegenContext context, List<ExprCode> values) {
    String type = RightRows.class.getName();
    String broadcast =
        context.addReferenceObj("broadcast", right.executeBroadcast(), Broadcast.class.getName());
    String types = context.addReferenceObj("types", types(right), List.class.getName());
    String rights =
        context.addMutableState(
            type,
            "rights",
            name -> "%s = %s.of(%s, %s);".formatted(name, type, broadcast, types),
            true,
            true);
    ExprCode key =
        GenerateUnsafeProjection.createCode(context, Scala.<Expression>seq(boundKeys()), false);
    ExprCode time = bound(leftOrder.last()).genCode(context);
    StringBuilder code = new StringBuilder(key.code() + "\n" + time.code() + "\n");
    List<ExprCode> output = new ArrayList<>(values);
    for (Look look : list(looks)) {
      String row = context.freshName("found");
      String isNull = context.freshName("isNull");
      code.append(
          "InternalRow %s = %s ? null : %s.find(%s, %s.ordered(%s), %s.%s);\nboolean %s = %1$s == null;\n"
              .formatted(
                  row,
                  time.isNull(),
                  rights,
                  key.value(),
                  type,
                  time.value(),
                  Look.class.getName(),
                  look,
                  isNull));
      output.add(
          ExprCode.apply(
              JavaCode.isNullVariable(isNull), JavaCode.variable(row, InternalRow.class)));
    }
    return code + consume(context, seq(output), null);
  }

  @Override
  public CodegenSupport parent() {
    return parent;
  }

  @Override
  public void parent_$eq(CodegenSupport newParent) {
    parent = newParent;
  }

  @Override
  public Seq<SparkPlan> children() {
    return seq(List.of(left, right));
  }

  /** Spark calls this with Scala 2.13. */
  public SparkPlan withNewChildrenInternal(scala.collection.immutable.IndexedSeq<SparkPlan> next) {
    return new BroadcastAsOfExec(leftOrder, looks, found, next.apply(0), next.apply(1));
  }

  /** Spark calls this with Scala 2.12. */
  public SparkPlan withNewChildrenInternal(scala.collection.IndexedSeq<SparkPlan> next) {
    return withNewChildrenInternal(next.toIndexedSeq());
  }

  @Override
  public List<Object> elements() {
    return List.of(leftOrder, looks, found, left, right);
  }

  @Override
  public boolean equals(Object other) {
    return CaseClass.equal(this, other);
  }

  @Override
  public int hashCode() {
    return elements().hashCode();
  }
}
