package dev.strixup.runtime.settings;

import static java.util.Objects.requireNonNullElse;

import dev.strixup.api.InvalidSetting;
import dev.strixup.api.Placement;
import dev.strixup.api.Scope;
import dev.strixup.api.Secret;
import dev.strixup.api.Setting;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.RecordComponent;
import java.lang.reflect.Type;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Makes settings records from values, by the rules of {@link Setting}. */
public final class Binder {
  private final Path folder;
  private final List<Secret> secrets;
  private final List<Object> surroundings;

  /** Relative paths start at {@code folder}. */
  public Binder(Path folder) {
    this(folder, new ArrayList<>(), List.of());
  }

  private Binder(Path folder, List<Secret> secrets, List<Object> surroundings) {
    this.folder = folder;
    this.secrets = secrets;
    this.surroundings = surroundings;
  }

  /**
   * Returns a binder that fills in the scope and the placement for record components of those
   * types. Both binders share one list of secrets.
   */
  public Binder within(@Nullable Scope scope, @Nullable Placement placement) {
    return new Binder(
        folder, secrets, Stream.<Object>of(scope, placement).filter(Objects::nonNull).toList());
  }

  /** The secrets that the records bound so far refer to. */
  public List<Secret> secrets() {
    return List.copyOf(secrets);
  }

  /** Binds a section; {@code name} is its key, or empty for the top of the file. */
  public <S> S bind(Class<S> type, Value value, String name) {
    return type.cast(convert(type, value, name));
  }

  /** A path on the controller, from what the user typed. */
  public Path path(String typed) {
    String home = requireNonNullElse(System.getenv("HOME"), System.getProperty("user.home"));
    return folder
        .resolve(typed.replaceFirst("^~(?=/|$)", Matcher.quoteReplacement(home)))
        .normalize();
  }

  /**
   * Locates an error from a settings record, or from its subject, at the line of the key that it
   * names.
   */
  public static Mistake refused(InvalidSetting refusal, Value section, String name) {
    int line = section.line();
    Value at = section;
    for (String key : refusal.key().split("\\.")) {
      if (at instanceof Value.Fields fields && fields.find(key).isPresent()) {
        line = fields.find(key).get().line();
        at = fields.find(key).get().value();
      }
    }
    return new Mistake(
        line, within(name, refusal.key()) + ": " + refusal.getMessage(), refusal.suggestion());
  }

  public static Mistake duplicate(String key, int line, int firstLine) {
    return new Mistake(
        line,
        "duplicate key " + Mistake.quote(key) + ", first given on line " + firstLine,
        "Keep one of the two.");
  }

  private Object convert(Type type, Value value, String name) {
    if (type instanceof ParameterizedType generic) {
      Type[] arguments = generic.getActualTypeArguments();
      Type element = arguments[arguments.length - 1];
      if (generic.getRawType() == Optional.class) {
        return value instanceof Value.Nothing
            ? Optional.empty()
            : Optional.of(convert(element, value, name));
      }
      if (generic.getRawType() == List.class) {
        return items(value).stream().map(item -> convert(element, item, name)).toList();
      }
      if (generic.getRawType() == Map.class) {
        Map<String, Object> map = new LinkedHashMap<>();
        for (Value.Field field : fields(value, name)) {
          String key = within(name, field.key());
          map.put(field.key(), convert(element, field.value(), key));
        }
        return Collections.unmodifiableMap(map);
      }
    }
    if (!(type instanceof Class<?> plain)) {
      throw new IllegalArgumentException("A setting cannot be of type " + type);
    }
    if (plain == Secret.class) {
      return secret(value, name);
    }
    return plain.isRecord() ? record(plain, value, name) : Scalars.convert(plain, value, name);
  }

  /** A lone value stands for a list of one. */
  private static List<Value> items(Value value) {
    if (value instanceof Value.Items list) {
      return list.items();
    }
    return value instanceof Value.Nothing ? List.of() : List.of(value);
  }

  private static List<Value.Field> fields(Value value, String name) {
    if (value instanceof Value.Fields mapping) {
      return mapping.fields();
    }
    if (value instanceof Value.Nothing) {
      return List.of();
    }
    throw new Mistake(
        value.line(),
        name + " must hold keys and values",
        "Write each as \"key: value\", with a space after the colon, indented under it.");
  }

  private Object record(Class<?> type, Value value, String name) {
    List<Key> keys = Key.of(type);
    Map<String, Value.Field> given = new HashMap<>();
    // A bare value stands for the one key that must be given: "- halo-a" for "- ssh: halo-a".
    if (value instanceof Value.Text && Key.shorthand(keys)) {
      given.put(keys.get(0).name(), new Value.Field(keys.get(0).name(), value.line(), value));
    } else {
      fields(value, name).forEach(field -> place(field, keys, given, name));
    }
    Object[] arguments =
        Arrays.stream(type.getRecordComponents())
            .map(
                component -> {
                  Optional<Class<?>> wanted = Key.given(component);
                  if (wanted.isPresent()) {
                    return surroundings.stream().filter(wanted.get()::isInstance).findFirst();
                  }
                  Key key = Key.of(component);
                  return argument(key, Optional.ofNullable(given.get(key.name())), value, name);
                })
            .toArray();
    try {
      Class<?>[] types =
          Arrays.stream(type.getRecordComponents())
              .map(RecordComponent::getType)
              .toArray(Class<?>[]::new);
      return type.getConstructor(types).newInstance(arguments);
    } catch (ReflectiveOperationException e) {
      if (e.getCause() instanceof InvalidSetting refusal) {
        throw refused(refusal, value, name);
      }
      // A regular expression with a repeated group uses stack space for each repetition.
      if (e.getCause() instanceof StackOverflowError) {
        throw new Mistake(
            value.line(), name + ": a value has too many parts to be checked", "Shorten it.");
      }
      throw new IllegalStateException("Cannot make the settings " + type.getName(), e);
    }
  }

  private static void place(
      Value.Field field, List<Key> keys, Map<String, Value.Field> given, String name) {
    List<String> names = keys.stream().map(Key::name).toList();
    String key =
        names.stream()
            .filter(known -> Keys.same(field.key(), known))
            .findFirst()
            .orElseThrow(() -> unknown(field, name, names));
    Value.Field first = given.putIfAbsent(key, field);
    if (first != null) {
      throw duplicate(field.key(), field.line(), first.line());
    }
  }

  public static Mistake unknown(Value.Field field, String name, Collection<String> known) {
    return new Mistake(
        field.line(),
        "unknown key " + Mistake.quote(field.key()) + (name.isEmpty() ? "" : " in " + name),
        Keys.suggest(field.key(), known));
  }

  private Object argument(Key key, Optional<Value.Field> field, Value parent, String name) {
    String path = within(name, key.name());
    int line = field.map(Value.Field::line).orElse(parent.line());
    Value value = field.map(Value.Field::value).orElse(new Value.Nothing(line));
    if (value instanceof Value.Nothing && !key.byDefault().isEmpty()) {
      return convert(key.type(), YamlTree.parse(key.byDefault()), path);
    }
    if (value instanceof Value.Nothing && key.required()) {
      throw new Mistake(line, path + " is missing", ("Add it. " + key.description()).strip());
    }
    return convert(key.type(), value, path);
  }

  /** No message here repeats the value, which may be the secret itself. */
  private Secret secret(Value value, String name) {
    if (value instanceof Value.Fields mapping
        && mapping.fields().size() == 1
        && mapping.fields().get(0).value() instanceof Value.Text reference) {
      Optional<Secret> secret = Optional.empty();
      if (mapping.find("file").isPresent()) {
        secret = Optional.of(new Secret(Secret.Source.FILE, path(reference.text()).toString()));
      } else if (mapping.find("env").isPresent() && reference.text().matches("[A-Za-z_]\\w*")) {
        secret = Optional.of(new Secret(Secret.Source.ENV, reference.text()));
      }
      if (secret.isPresent()) {
        secrets.add(secret.get());
        return secret.get();
      }
    }
    throw new Mistake(
        value.line(),
        name + " must say where the secret is kept, and never hold the secret itself",
        "Write {file: PATH} or {env: VARIABLE_NAME}.");
  }

  private static String within(String name, String key) {
    return name.isEmpty() ? key : name + "." + key;
  }
}
