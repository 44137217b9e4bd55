package io.gpuscan.benchmarks;

import java.io.Serializable;
import java.util.Map;
import java.util.Optional;

/**
 * All that a Spark needs to run a text once, in this JVM or in another.
 *
 * @param views the folder of each table that the text reads
 * @param output the folder that the rows are written to, or null if they are only summed up
 */
record Run(
    String text,
    Summary summary,
    Map<String, String> views,
    Map<String, String> settings,
    String output)
    implements Serializable {

  Optional<String> writesTo() {
    return Optional.ofNullable(output);
  }
}
