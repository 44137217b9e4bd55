package io.gpuscan.sql.internal.window;

import static io.gpuscan.sql.internal.interop.Scala.list;
import static io.gpuscan.sql.internal.interop.Scala.seq;
import static java.lang.Double.longBitsToDouble;

import io.gpuscan.arrow.internal.monoid.HeldTerms;
import io.gpuscan.arrow.internal.monoid.Monoid;
import io.gpuscan.arrow.internal.monoid.MonoidSpec;
import io.gpuscan.sql.internal.interop.Errors;
import io.gpuscan.sql.internal.interop.JavaImperativeAggregate;
import io.gpuscan.sql.internal.interop.Scala;
import io.gpuscan.sql.internal.interop.Trees;
import java.io.Serializable;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.AttributeReference;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.aggregate.ImperativeAggregate;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.DoubleType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.types.YearMonthIntervalType;
import scala.collection.immutable.Seq;

/**
 * A window function that Spark has no aggregate for. Row by row, it runs the operator's monoid:
 *
 * <pre>SELECT gpu_ewma(x, 0.1) OVER (ORDER BY t) FROM d</pre>
 *
 * <p>Children that the monoid does not read are constants, which are kept only to be displayed.
 */
public final class MonoidAggregate extends JavaImperativeAggregate implements ScanAggregate {
  /**
   * A monoid, with what it reads and gives.
   *
   * @param arguments the index among the children of each of its arguments
   */
  public record Fold(MonoidSpec operation, List<Integer> arguments, DataType type)
      implements Serializable {}

  private final String name;
  private final Fold fold;
  private final Seq<Expression> children;
  private final int bufferOffset;
  private final int inputOffset;
  private final Seq<AttributeReference> buffer;
  private final Seq<AttributeReference> inputBuffer;
  private final long[] state = new long[Monoid.MAX_WORDS];
  private final long[] next = new long[Monoid.MAX_WORDS];
  private transient Monoid monoid;

  public MonoidAggregate(
      String name, Fold fold, Seq<Expression> children, int bufferOffset, int inputOffset) {
    this.name = name;
    this.fold = fold;
    this.children = children;
    this.bufferOffset = bufferOffset;
    this.inputOffset = inputOffset;
    this.buffer = newBuffer();
    this.inputBuffer = newBuffer();
  }

  static MonoidAggregate of(String name, Fold fold, List<Expression> children) {
    return new MonoidAggregate(name, fold, seq(children), 0, 0);
  }

  public MonoidSpec operation() {
    return fold.operation;
  }

  public List<Expression> arguments() {
    return fold.arguments.stream().map(children::apply).toList();
  }

  @Override
  public Frames frames() {
    return fold.operation.type().dependsOnOrder() ? Frames.FORWARD : Frames.ANY;
  }

  @Override
  public void initialize(InternalRow row) {
    Arrays.fill(state, 0);
    store(row);
  }

  @Override
  public void update(InternalRow row, InternalRow input) {
    HeldTerms terms = new HeldTerms();
    for (int i = 0; i < fold.arguments.size(); i++) {
      Expression argument = children.apply(fold.arguments.get(i));
      Object value = argument.eval(input);
      if (value == null) {
        terms.setNull(i);
      } else if (value instanceof Double real) {
        terms.setReal(i, real);
      } else if (value instanceof Decimal decimal) {
        BigInteger unscaled = unscaled(decimal, argument.dataType());
        terms.setInteger(i, unscaled.longValue(), unscaled.shiftRight(64).longValue());
      } else {
        long integer = ((Number) value).longValue();
        terms.setInteger(i, integer, integer >> 63);
      }
    }
    if (!monoid().skips(terms)) {
      monoid().lift(terms, next);
      append(row);
    }
  }

  static BigInteger unscaled(Decimal value, DataType type) {
    return value.toJavaBigDecimal().setScale(((DecimalType) type).scale()).unscaledValue();
  }

  @Override
  public void merge(InternalRow row, InternalRow other) {
    load(other, inputOffset, next);
    append(row);
  }

  @Override
  public Object eval(InternalRow row) {
    load(row, bufferOffset, state);
    return switch (monoid().finish(state, next)) {
      case NULL -> null;
      case VALUE -> result(next[0], next[1]);
      case OVERFLOW -> throw Errors.withCondition(monoid().refusal(name, next[0]).orElseThrow());
    };
  }

  private Object result(long low, long high) {
    if (fold.type instanceof DoubleType) {
      return longBitsToDouble(low);
    } else if (fold.type instanceof DecimalType decimal) {
      BigInteger unscaled =
          new BigInteger(ByteBuffer.allocate(16).putLong(high).putLong(low).array());
      return Decimal.apply(
          new BigDecimal(unscaled, decimal.scale()), decimal.precision(), decimal.scale());
    } else if (fold.type instanceof YearMonthIntervalType) {
      return (int) low;
    }
    return low;
  }

  private void append(InternalRow row) {
    load(row, bufferOffset, state);
    monoid().combine(state, next, state);
    store(row);
  }

  private void load(InternalRow row, int offset, long[] words) {
    for (int i = 0; i < monoid().words(); i++) {
      words[i] = row.getLong(offset + i);
    }
  }

  private void store(InternalRow row) {
    for (int i = 0; i < monoid().words(); i++) {
      row.setLong(bufferOffset + i, state[i]);
    }
  }

  private Monoid monoid() {
    if (monoid == null) {
      monoid = fold.operation.monoid();
    }
    return monoid;
  }

  private Seq<AttributeReference> newBuffer() {
    return seq(
        IntStream.range(0, monoid().words())
            .mapToObj(i -> Trees.attribute("word" + i, DataTypes.LongType))
            .toList());
  }

  @Override
  public Seq<AttributeReference> aggBufferAttributes() {
    return buffer;
  }

  @Override
  public Seq<AttributeReference> inputAggBufferAttributes() {
    return inputBuffer;
  }

  @Override
  public StructType aggBufferSchema() {
    return new StructType(
        list(buffer).stream()
            .map(word -> DataTypes.createStructField(word.name(), word.dataType(), false))
            .toArray(StructField[]::new));
  }

  @Override
  public int mutableAggBufferOffset() {
    return bufferOffset;
  }

  @Override
  public int inputAggBufferOffset() {
    return inputOffset;
  }

  @Override
  public ImperativeAggregate withNewMutableAggBufferOffset(int offset) {
    return new MonoidAggregate(name, fold, children, offset, inputOffset);
  }

  @Override
  public ImperativeAggregate withNewInputAggBufferOffset(int offset) {
    return new MonoidAggregate(name, fold, children, bufferOffset, offset);
  }

  @Override
  public String prettyName() {
    return name;
  }

  @Override
  public scala.collection.Iterator<Object> stringArgs() {
    return Scala.<Object>seq(list(children)).iterator();
  }

  @Override
  public DataType dataType() {
    return fold.type;
  }

  @Override
  public boolean nullable() {
    return true;
  }

  @Override
  public Seq<Expression> children() {
    return children;
  }

  @Override
  public Expression withNewChildrenInternal(scala.collection.immutable.IndexedSeq<Expression> to) {
    return new MonoidAggregate(name, fold, to, bufferOffset, inputOffset);
  }

  @Override
  public List<Object> elements() {
    return List.of(name, fold, children, bufferOffset, inputOffset);
  }
}
