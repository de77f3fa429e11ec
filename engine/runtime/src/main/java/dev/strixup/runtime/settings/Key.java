package dev.strixup.runtime.settings;

import dev.strixup.api.Placement;
import dev.strixup.api.Scope;
import dev.strixup.api.Secret;
import dev.strixup.api.Setting;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.RecordComponent;
import java.lang.reflect.Type;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** One component of a settings record, as the cluster file sees it. */
public record Key(String name, Type type, String description, String byDefault) {

  public static List<Key> of(Class<?> record) {
    return Arrays.stream(record.getRecordComponents())
        .filter(component -> given(component).isEmpty())
        .map(Key::of)
        .toList();
  }

  /**
   * Returns the type of a component that the engine fills in, or empty if the component is a key.
   */
  static Optional<Class<?>> given(RecordComponent component) {
    return Stream.<Class<?>>of(Scope.class, Placement.class)
        .filter(
            type ->
                component.getGenericType() instanceof ParameterizedType generic
                    && generic.getActualTypeArguments()[0] == type)
        .findFirst();
  }

  static Key of(RecordComponent component) {
    Optional<Setting> setting = Optional.ofNullable(component.getAnnotation(Setting.class));
    return new Key(
        Keys.of(component.getName()),
        component.getGenericType(),
        setting.map(Setting::value).orElse(""),
        setting.map(Setting::byDefault).orElse(""));
  }

  /** Whether the first key is text, and the only one that must be given. */
  public static boolean shorthand(List<Key> keys) {
    return !keys.isEmpty()
        && keys.get(0).type() == String.class
        && keys.stream().filter(Key::required).toList().equals(keys.subList(0, 1));
  }

  public boolean required() {
    return byDefault.isEmpty()
        && type instanceof Class<?> plain
        && (plain == Secret.class || !plain.isRecord());
  }
}
