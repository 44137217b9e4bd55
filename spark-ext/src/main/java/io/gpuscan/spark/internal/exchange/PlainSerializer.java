package io.gpuscan.spark.internal.exchange;

import io.gpuscan.spark.internal.interop.Pull;
import io.gpuscan.spark.internal.payload.Payload;
import io.gpuscan.sql.internal.interop.Scala;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import org.apache.spark.serializer.DeserializationStream;
import org.apache.spark.serializer.SerializationStream;
import org.apache.spark.serializer.SerializerInstance;
import org.apache.spark.sql.execution.UnsafeRowSerializer;
import scala.Tuple2;
import scala.reflect.ClassTag;

/**
 * Spark's serializer of rows, except that it reads with a {@link RecordReader}. Spark's would
 * allocate two arrays for each block, and copy each payload once more.
 */
final class PlainSerializer extends UnsafeRowSerializer {
  private static final long serialVersionUID = 1;

  PlainSerializer() {
    super(1, null);
  }

  /** Spark's shuffle reader takes one instance, and reads its blocks one after another. */
  @Override
  public SerializerInstance newInstance() {
    SerializerInstance sparks = super.newInstance();
    RecordReader records = new RecordReader();
    return new SerializerInstance() {
      @Override
      public DeserializationStream deserializeStream(InputStream block) {
        return new Block(records, block);
      }

      @Override
      public SerializationStream serializeStream(OutputStream output) {
        return sparks.serializeStream(output);
      }

      @Override
      public <T> ByteBuffer serialize(T value, ClassTag<T> type) {
        return sparks.serialize(value, type);
      }

      @Override
      public <T> T deserialize(ByteBuffer bytes, ClassTag<T> type) {
        return sparks.deserialize(bytes, type);
      }

      @Override
      public <T> T deserialize(ByteBuffer bytes, ClassLoader loader, ClassTag<T> type) {
        return sparks.deserialize(bytes, loader, type);
      }
    };
  }

  private static final class Block extends DeserializationStream {
    private final RecordReader records;
    private final InputStream bytes;

    Block(RecordReader records, InputStream bytes) {
      this.records = records;
      this.bytes = bytes;
    }

    @Override
    public scala.collection.Iterator<Tuple2<Object, Object>> asKeyValueIterator() {
      return Scala.toScala(new Pull<>(this::next));
    }

    /** Nothing reads the key, which only chose the bucket. */
    private Tuple2<Object, Object> next() {
      try {
        Payload payload = records.next(bytes);
        if (payload != null) {
          return new Tuple2<>(0, payload.asRow());
        }
      } catch (IOException failure) {
        throw Scala.<RuntimeException>raise(failure);
      }
      close();
      return null;
    }

    @Override
    public <T> T readObject(ClassTag<T> type) {
      throw new UnsupportedOperationException("A shuffle block is read as keys and values.");
    }

    @Override
    public void close() {
      try {
        bytes.close();
      } catch (IOException failure) {
        throw Scala.<RuntimeException>raise(failure);
      }
    }
  }
}
