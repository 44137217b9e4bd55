package io.gpuscan.spark.internal.exchange;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.gpuscan.spark.SparkSuite;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.spark.SparkContext;
import org.apache.spark.sql.execution.SQLExecution;
import org.junit.jupiter.api.Test;
import scala.Option;

class PreparationTest extends SparkSuite {
  @Test
  void aFailureStandsForTheRestOfItsActionAndNoLonger() {
    SparkContext context = session.sparkContext();
    AtomicInteger runs = new AtomicInteger();
    Preparation<Integer> preparation =
        QueryShuffles.current(context)
            .prepare(
                context,
                () -> {
                  if (runs.incrementAndGet() == 1) {
                    throw new IllegalStateException("the first run fails");
                  }
                  return runs.get();
                });

    inAnAction(
        () -> {
          assertThatThrownBy(preparation::get).hasMessage("the first run fails");
          assertThatThrownBy(preparation::get).hasMessage("the first run fails");
        });

    inAnAction(() -> assertThat(preparation.get()).isEqualTo(2));
  }

  private void inAnAction(Runnable work) {
    SQLExecution.withNewExecutionId(
        session.range(1).queryExecution(),
        Option.empty(),
        () -> {
          work.run();
          return null;
        });
  }
}
