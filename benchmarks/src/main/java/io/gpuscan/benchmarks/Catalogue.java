package io.gpuscan.benchmarks;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Finds queries by their names, and by the names of their groups. */
final class Catalogue {
  private Catalogue() {}

  static List<Query> find(List<String> names) {
    Map<String, List<Query>> byName = new LinkedHashMap<>();
    byName.put("workload", Workload.all());
    byName.put("jobs", Jobs.all());
    byName.put("rolling", Workload.rolling());
    byName.put("holistic", Workload.holistic());
    byName.put("joins", Joins.all());
    byName.put("windows", WindowQueries.all());
    byName.put("series", WindowQueries.series());
    byName.put("arrays", ArrayQueries.all());
    List<Query> all = byName.values().stream().flatMap(List::stream).toList();
    byName.put("all", all);
    all.forEach(query -> byName.put(query.name(), List.of(query)));
    List<Query> found = new ArrayList<>();
    for (String name : names) {
      if (!byName.containsKey(name)) {
        throw new IllegalArgumentException(
            "There is no query '%s'. The groups and queries are %s."
                .formatted(name, byName.keySet()));
      }
      byName.get(name).stream().filter(query -> !found.contains(query)).forEach(found::add);
    }
    return found;
  }
}
