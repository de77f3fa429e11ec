package dev.strixup.api;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Describes a component of a public settings record. The component {@code minGigabits} is the key
 * {@code min-gigabits}, and the enum constant {@code FAST_PATH} the value {@code fast-path}.
 *
 * <p>A component is a {@code String}, {@code int}, {@code long}, {@code double}, {@code boolean},
 * enum, {@link Secret} or another such record, or an {@code Optional}, {@code List} or string-keyed
 * {@code Map} of one. The last three default to empty, and a record to its own defaults; any other
 * component without a default is required. The record's constructor checks values, and throws
 * {@link InvalidSetting}.
 */
@Retention(RetentionPolicy.RUNTIME)
@Target(ElementType.RECORD_COMPONENT)
public @interface Setting {
  /** What the setting means, for the reference page and for editors. */
  String value();

  /** The value when the key is left out, as it would be typed. */
  String byDefault() default "";
}
