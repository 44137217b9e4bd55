package io.gpuscan.spark.internal.config;

import static io.gpuscan.sql.internal.interop.Scala.list;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.spark.SparkConf;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.unsafe.types.UTF8String;

/** Finds settings that have no effect, which Spark accepts in silence. */
public final class Mistakes {
  /** Our prefix, and the likely ways to get it wrong. */
  private static final Pattern PREFIX = Pattern.compile("(?i)(spark\\.(sql\\.)?)?gpu[-_.]?scan\\.");

  private Mistakes() {}

  /** A warning for each such setting of a session. */
  public static List<String> in(SQLConf session, SparkConf application) {
    List<String> warnings = new ArrayList<>();
    List<String> keys = list(session.getAllConfs().keySet().toList());
    for (String key : keys.stream().filter(Mistakes::isMeantForUs).sorted().toList()) {
      Setting nearest = nearest(key);
      if (!nearest.key().equals(key)) {
        warnings.add(
            "%s is not a setting, and has no effect. The nearest one is %s."
                .formatted(key, nearest.key()));
      } else if (nearest.scope() == Setting.Scope.APPLICATION
          && !session.getConfString(key, "").equals(application.get(key, ""))) {
        warnings.add(
            "%s was set after Spark had started, and has no effect. Pass it with --conf, or set it on the builder of the first session."
                .formatted(key));
      }
    }
    return warnings;
  }

  private static boolean isMeantForUs(String key) {
    return PREFIX.matcher(key).lookingAt();
  }

  /** A setting for tests is never suggested. */
  private static Setting nearest(String key) {
    return Stream.of(Setting.values())
        .filter(setting -> setting.scope() != Setting.Scope.TEST || setting.key().equals(key))
        .min(Comparator.comparingInt(setting -> distance(key, setting.key())))
        .orElseThrow();
  }

  /** A key that only lacks its group, as taskBytes lacks memory, is as near as one typing error. */
  private static int distance(String key, String known) {
    String given = PREFIX.matcher(key).replaceFirst("").toLowerCase(Locale.ROOT);
    String wanted = PREFIX.matcher(known).replaceFirst("").toLowerCase(Locale.ROOT);
    return Math.min(
        edits(given, wanted), 1 + edits(given, wanted.substring(wanted.indexOf('.') + 1)));
  }

  private static int edits(String one, String other) {
    return UTF8String.fromString(one).levenshteinDistance(UTF8String.fromString(other));
  }
}
