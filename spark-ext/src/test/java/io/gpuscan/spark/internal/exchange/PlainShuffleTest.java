package io.gpuscan.spark.internal.exchange;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The probe for the private classes of Spark that our shuffle writer calls. */
class PlainShuffleTest {
  private static final ClassLoader SPARK = PlainShuffleTest.class.getClassLoader();

  @Test
  void apacheSparkHasThemAll() {
    assertThat(PlainShuffle.links(SPARK)).isTrue();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SortShuffleManager",
        "IndexShuffleBlockResolver",
        "BlockStoreShuffleReader",
        "MapStatus$"
      })
  void aSparkThatLacksOneGetsItsOwnWriter(String missing) {
    ClassLoader vendors =
        new ClassLoader(SPARK) {
          @Override
          protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
            if (name.endsWith("." + missing)) {
              throw new ClassNotFoundException(name);
            }
            return super.loadClass(name, resolve);
          }
        };
    assertThat(PlainShuffle.links(vendors)).isFalse();
  }
}
