package io.gpuscan.spark.internal.asof;

/** Why a join cannot be run as ours, in words for the user. */
final class Declined extends Exception {
  Declined(String reason) {
    super(reason, null, false, false);
  }
}
