import io.gpuscan.arrow.ElementType;
import io.gpuscan.arrow.Scan;
import io.gpuscan.arrow.ScanOperator;
import io.gpuscan.arrow.TensorSession;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.BigIntVector;
import org.apache.arrow.vector.FieldVector;

/** Prints the running totals of 1 to 4. */
public final class Main {
  public static void main(String[] arguments) {
    try (BufferAllocator allocator = new RootAllocator();
        TensorSession session = TensorSession.open(allocator);
        BigIntVector x = (BigIntVector) session.allocateVector(ElementType.I64, 4)) {
      for (int i = 0; i < 4; i++) {
        x.set(i, i + 1);
      }
      try (FieldVector totals = session.scan(Scan.of(ScanOperator.SUM), x)) {
        System.out.println(totals);
      }
    }
  }
}
