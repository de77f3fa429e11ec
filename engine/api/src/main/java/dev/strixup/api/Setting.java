package dev.strixup.api;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Describes a component of a public settings record. The component {@code minGigabits} is the key
 * {@code min-gigabits}, and the enum constant {@code FAST_PATH} is the value {@code fast-path}.
 *
 * <p>A component is a {@code String}, {@code int}, {@code long}, {@code double}, {@code boolean},
 * enum, {@link Secret} or another settings record, or an {@code Optional}, {@code List} or
 * string-keyed {@code Map} of one of these. An {@code Optional}, {@code List} or {@code Map}
 * defaults to empty, and a nested record takes its own defaults. Any other component without a
 * default is required. The record's constructor validates the values, and throws {@link
 * InvalidSetting} to reject one.
 */
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.RECORD_COMPONENT)
public @interface Setting {
  /** What the setting means, for the reference page and for editors. */
  String value();

  /** The value when the key is left out, as it would be typed. */
  String byDefault() default "";
}
