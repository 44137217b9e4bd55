package io.gpuscan.spark;

/** Random windows, with shuffled records that arrive in random order. */
class ScrambledDifferentialTest extends WindowDifferentialTest {
  @Override
  protected boolean scramblesShuffles() {
    return true;
  }
}
