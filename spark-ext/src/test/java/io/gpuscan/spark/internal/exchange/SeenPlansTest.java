package io.gpuscan.spark.internal.exchange;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class SeenPlansTest {
  private record Locked() {
    @Override
    public int hashCode() {
      throw new AssertionError("This would wait for the thread that is waiting for us.");
    }

    @Override
    public boolean equals(Object other) {
      return hashCode() == other.hashCode();
    }
  }

  @Test
  void itTellsPlansApartWithoutCallingThem() {
    SeenPlans seen = new SeenPlans();
    Object plan = new Locked();

    assertThat(seen.add(plan)).isTrue();
    assertThat(seen.add(new Locked())).isTrue();
    assertThat(seen.add(plan)).isFalse();
  }
}
