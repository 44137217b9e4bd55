package io.gpuscan.spark;

/** Split keys, with shuffled records that arrive in random order. */
class ScrambledSplitKeyTest extends SplitKeyTest {
  @Override
  protected boolean scramblesShuffles() {
    return true;
  }
}
