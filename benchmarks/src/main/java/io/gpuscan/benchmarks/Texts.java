package io.gpuscan.benchmarks;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.LinkedHashMap;
import java.util.Map;
import org.apache.commons.io.IOUtils;

/** Reads the resources in which each line has a name, a tab and a text in SQL. */
final class Texts {
  private Texts() {}

  /** The texts by name, in the order of the file. */
  static Map<String, String> read(String resource) {
    Map<String, String> texts = new LinkedHashMap<>();
    try {
      IOUtils.toString(Texts.class.getResource(resource), StandardCharsets.UTF_8)
          .lines()
          .map(line -> line.split("\t"))
          .forEach(fields -> texts.put(fields[0], fields[1]));
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
    return texts;
  }
}
