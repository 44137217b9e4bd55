package io.gpuscan.spark.internal.config;

import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.apache.spark.SparkConf;
import org.apache.spark.network.util.JavaUtils;
import org.apache.spark.sql.internal.SQLConf;

/** Reads settings as typed values, and refuses bad ones by name. */
public final class Settings {
  private final UnaryOperator<String> lookup;

  private Settings(UnaryOperator<String> lookup) {
    this.lookup = lookup;
  }

  public static Settings of(SQLConf conf) {
    return new Settings(key -> conf.getConfString(key, null));
  }

  public static Settings of(SparkConf conf) {
    return new Settings(key -> conf.get(key, null));
  }

  /** Reads what {@link #values} gave. */
  public static Settings of(Map<String, String> values) {
    return new Settings(values::get);
  }

  /** The text of each setting that has one now. A default that is spelt out makes no difference. */
  public Map<String, String> values() {
    Map<String, String> values = new HashMap<>();
    for (Setting setting : Setting.values()) {
      Optional.ofNullable(lookup.apply(setting.key()))
          .or(setting::defaultValue)
          .ifPresent(text -> values.put(setting.key(), text.strip().toLowerCase(Locale.ROOT)));
    }
    return values;
  }

  public boolean flag(Setting setting) {
    Map<String, Boolean> values = Map.of("true", true, "false", false);
    return parse(setting, values::get, "true or false").orElseThrow();
  }

  public EngineChoice engine() {
    return parse(
            Setting.ENGINE,
            text -> EngineChoice.valueOf(text.toUpperCase(Locale.ROOT)),
            "auto, gpu or cpu")
        .orElseThrow();
  }

  public int count(Setting setting) {
    return parse(setting, text -> atLeast(Integer.parseInt(text), 1), "a whole number above 0")
        .orElseThrow()
        .intValue();
  }

  public Optional<Long> bytes(Setting setting, long minimum) {
    return parse(
        setting,
        text -> atLeast(JavaUtils.byteStringAsBytes(text), minimum),
        "a size such as 256m, of at least " + minimum + " bytes");
  }

  private static Long atLeast(long value, long minimum) {
    return value >= minimum ? value : null;
  }

  /** The parser refuses text by returning null or throwing. */
  private <T> Optional<T> parse(Setting setting, Function<String, T> parser, String expected) {
    return Optional.ofNullable(lookup.apply(setting.key()))
        .or(setting::defaultValue)
        .map(
            text -> {
              try {
                return Optional.ofNullable(parser.apply(text.strip().toLowerCase(Locale.ROOT)))
                    .orElseThrow(IllegalArgumentException::new);
              } catch (IllegalArgumentException bad) {
                throw new IllegalArgumentException(
                    "%s must be %s, but is '%s'.".formatted(setting.key(), expected, text));
              }
            });
  }
}
