package io.gpuscan.spark;

import static org.assertj.core.api.Assertions.assertThat;

import io.gpuscan.spark.internal.asof.BroadcastAsOfExec;
import org.junit.jupiter.api.BeforeEach;

/** Runs an as-of join under either of its plans. A test starts with the shuffled one. */
abstract class AsOfSuite extends EngineSuite {
  private static final String THRESHOLD = "spark.sql.autoBroadcastJoinThreshold";

  @BeforeEach
  void shuffleBothSides() {
    set(THRESHOLD, -1);
  }

  protected void allowBroadcasts() {
    set(THRESHOLD, "10m");
  }

  protected QueryAssert assertBroadcast(String query) {
    allowBroadcasts();
    QueryAssert result = assertThatQuery(query);
    shuffleBothSides();
    assertThat(result.operators(BroadcastAsOfExec.class)).as(result.plan()).hasSize(1);
    assertThat(result.shuffles()).as(result.plan()).isZero();
    return result.ranOnChosenEngine();
  }
}
