package io.gpuscan.spark;

/** Faults on a cluster, with shuffled records that arrive in random order. */
class ScrambledClusterIT extends ClusterIT {
  @Override
  protected boolean scramblesShuffles() {
    return true;
  }
}
