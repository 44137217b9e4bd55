package io.gpuscan.sql;

import static org.apache.spark.sql.functions.call_function;
import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.lit;

import io.gpuscan.sql.internal.interop.Errors;
import java.time.Duration;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;

/**
 * An as-of join, which gives each left row the right row of the same key that is closest in time.
 * The options and the columns of the result are those of pandas' {@code merge_asof}. It is
 * immutable.
 *
 * <pre>{@code
 * AsOf.on("at").by("symbol").tolerance(Duration.ofSeconds(2)).join(trades, quotes);
 * }</pre>
 */
public final class AsOf {
  private static final String NAME = "asof_join";

  private final String leftOn;
  private final String rightOn;

  // Only a copy that nobody has seen yet is changed.
  private List<String> leftBy = List.of();
  private List<String> rightBy = List.of();
  private String direction = "backward";
  private Column tolerance = lit(null);
  private boolean allowExactMatches = true;
  private String how = "left";
  private String leftSuffix = "_x";
  private String rightSuffix = "_y";

  private AsOf(String leftOn, String rightOn) {
    this.leftOn = leftOn;
    this.rightOn = rightOn;
  }

  /** By a time that has the same name on both sides: a number, a date or a timestamp. */
  public static AsOf on(String time) {
    return new AsOf(time, time);
  }

  /** By times with different names. */
  public static AsOf on(String leftTime, String rightTime) {
    return new AsOf(leftTime, rightTime);
  }

  /** Matches only rows that are equal in these columns. */
  public AsOf by(String... keys) {
    return by(List.of(keys), List.of(keys));
  }

  /** The same, for keys with different names. */
  public AsOf by(List<String> leftKeys, List<String> rightKeys) {
    if (leftKeys.size() != rightKeys.size()) {
      throw Errors.analysis(
          NAME,
          "the left keys %s and the right keys %s must be equally many."
              .formatted(leftKeys, rightKeys));
    }
    AsOf copy = copy();
    copy.leftBy = List.copyOf(leftKeys);
    copy.rightBy = List.copyOf(rightKeys);
    return copy;
  }

  /** "backward", which is the default, "forward" or "nearest". */
  public AsOf direction(String name) {
    AsOf copy = copy();
    copy.direction = name;
    return copy;
  }

  /** The greatest distance between dates or timestamps that match. */
  public AsOf tolerance(Duration distance) {
    return within(lit(distance));
  }

  /** The greatest distance between numbers that match. */
  public AsOf tolerance(Number distance) {
    return within(lit(distance));
  }

  private AsOf within(Column distance) {
    AsOf copy = copy();
    copy.tolerance = distance;
    return copy;
  }

  /** Whether equal times match, as they do by default. */
  public AsOf allowExactMatches(boolean allow) {
    AsOf copy = copy();
    copy.allowExactMatches = allow;
    return copy;
  }

  /** "left", which is the default, or "inner", which drops the left rows with no match. */
  public AsOf how(String type) {
    if (!type.equals("left") && !type.equals("inner")) {
      throw Errors.analysis(NAME, "how must be 'left' or 'inner', but is '%s'.".formatted(type));
    }
    AsOf copy = copy();
    copy.how = type;
    return copy;
  }

  /** For the other columns that both sides have. The defaults are "_x" and "_y". */
  public AsOf suffixes(String left, String right) {
    AsOf copy = copy();
    copy.leftSuffix = left;
    copy.rightSuffix = right;
    return copy;
  }

  /** The left columns and then the right ones. A time or key with one name appears once. */
  public Dataset<Row> join(Dataset<?> left, Dataset<?> right) {
    boolean caseSensitive =
        Boolean.parseBoolean(left.sparkSession().conf().get("spark.sql.caseSensitive"));
    UnaryOperator<String> fold = name -> caseSensitive ? name : name.toLowerCase(Locale.ROOT);
    Side lefts = new Side("left", List.of(left.columns()), fold);
    Side rights = new Side("right", List.of(right.columns()), fold);
    Column condition =
        call_function(
            "gpu_asof",
            lefts.column(leftOn),
            rights.column(rightOn),
            lit(direction),
            tolerance,
            lit(allowExactMatches));
    Set<String> merged = new HashSet<>();
    if (fold.apply(leftOn).equals(fold.apply(rightOn))) {
      merged.add(fold.apply(rightOn));
    }
    for (int i = 0; i < leftBy.size(); i++) {
      condition = condition.and(lefts.column(leftBy.get(i)).equalTo(rights.column(rightBy.get(i))));
      if (fold.apply(leftBy.get(i)).equals(fold.apply(rightBy.get(i)))) {
        merged.add(fold.apply(rightBy.get(i)));
      }
    }
    Map<String, Column> output = new LinkedHashMap<>();
    for (Side side : List.of(lefts, rights)) {
      for (String name : side.names) {
        boolean isMerged = merged.contains(fold.apply(name));
        if (side == lefts || !isMerged) {
          boolean clashes = !isMerged && lefts.count(name) > 0 && rights.count(name) > 0;
          String shown = !clashes ? name : name + (side == lefts ? leftSuffix : rightSuffix);
          if (output.put(fold.apply(shown), side.column(name).as(shown)) != null) {
            throw Errors.analysis(
                NAME,
                "the result would have two columns named %s. Choose other suffixes, or rename one."
                    .formatted(shown));
          }
        }
      }
    }
    return left.alias(lefts.alias)
        .join(right.alias(rights.alias), condition, how)
        .select(output.values().toArray(Column[]::new));
  }

  private AsOf copy() {
    AsOf copy = new AsOf(leftOn, rightOn);
    copy.leftBy = leftBy;
    copy.rightBy = rightBy;
    copy.direction = direction;
    copy.tolerance = tolerance;
    copy.allowExactMatches = allowExactMatches;
    copy.how = how;
    copy.leftSuffix = leftSuffix;
    copy.rightSuffix = rightSuffix;
    return copy;
  }

  /** The columns of one input. They go by an alias, so that a table can be joined to itself. */
  private record Side(String alias, List<String> names, UnaryOperator<String> fold) {
    long count(String name) {
      return names.stream().map(fold).filter(fold.apply(name)::equals).count();
    }

    Column column(String name) {
      long count = count(name);
      if (count == 0) {
        throw Errors.analysis(
            NAME, "the %s side has no column %s. Choose one of %s.".formatted(alias, name, names));
      } else if (count > 1) {
        throw Errors.analysis(
            NAME,
            "the %s side has several columns named %s. Rename or drop all but one."
                .formatted(alias, name));
      }
      return col("`%s`.`%s`".formatted(alias, name.replace("`", "``")));
    }
  }
}
