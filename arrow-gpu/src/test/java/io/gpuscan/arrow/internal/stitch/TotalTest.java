package io.gpuscan.arrow.internal.stitch;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpuscan.arrow.internal.pack.Tallies;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Random;
import org.junit.jupiter.api.Test;

/** A total of doubles is rounded once. */
class TotalTest {
  /** One addition of doubles is correctly rounded too, so it is the reference. */
  @Test
  void twoTermsGiveTheirRoundedSum() {
    Random random = new Random(5);
    for (int exponent = -1074; exponent < 950; exponent++) {
      double a = Math.scalb(random.nextGaussian(), exponent);
      double b = Math.scalb(random.nextGaussian(), exponent - random.nextInt(80));

      assertThat(total(a, b)).isEqualTo(a + b);
    }
  }

  @Test
  void aTinyTermBreaksATie() {
    assertThat(total(1, 0x1p-53)).isEqualTo(1);
    assertThat(total(1, 0x1p-53, Double.MIN_VALUE)).isEqualTo(Math.nextUp(1.0));
    assertThat(total(-1, -0x1p-53, Double.MIN_VALUE)).isEqualTo(-1);
    assertThat(total(1e280, 0.1, -1e280)).isEqualTo(0.1);
    assertThat(total(0.1, -0.1)).isZero();
  }

  private static double total(double... terms) {
    BigDecimal unitsInOne = new BigDecimal(2).pow(-Tallies.UNIT_EXPONENT);
    Total all = new Total();
    for (double term : terms) {
      Total one = new Total();
      BigInteger units = new BigDecimal(term).multiply(unitsInOne).toBigIntegerExact();
      one.add(new Tallies.Sum(1, units, BigInteger.ZERO, Math.abs(term)));
      all.add(one);
    }
    return all.nearestDouble();
  }
}
