package dev.strixup.runtime.cluster;

import dev.strixup.api.Subject;
import dev.strixup.runtime.settings.Key;
import dev.strixup.runtime.settings.Mistake;
import dev.strixup.runtime.settings.Value;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;

/** The ports that a cluster file's modules listen on. No two services may use the same port. */
final class PortClaims {
  /**
   * The source of a port number. A clash is blamed on the claim whose origin is listed later here.
   */
  private enum Origin {
    FIXED,
    DEFAULT,
    TYPED
  }

  /**
   * A claim on a port. The line is that of the key, or else of the section, or 0 if the file has
   * neither.
   */
  private record Claim(String module, String name, Origin origin, int line) {
    String key() {
      return module + "." + name;
    }
  }

  private final Path file;
  private final Value.Fields top;
  private final List<Requirement> required;
  private final Map<Integer, Claim> claims = new HashMap<>();

  PortClaims(Path file, Value.Fields top, List<Requirement> required) {
    this.required = required;
    this.file = file;
    this.top = top;
  }

  /** Throws a {@link Mistake} if one of the module's ports is already claimed. */
  <S> void add(String module, Subject<S> subject, Object settings) {
    new TreeMap<>(subject.ports(subject.settings().cast(settings)))
        .forEach(
            (name, port) -> {
              Claim claim = claim(module, name, subject.settings());
              Claim earlier = claims.putIfAbsent(port, claim);
              if (earlier != null) {
                throw clash(port, earlier, claim);
              }
            });
  }

  private Claim claim(String module, String name, Class<?> settings) {
    List<String> path = List.of(name.split("\\.", -1));
    Optional<Value.Field> section = top.find(module);
    Optional<Value.Field> typed = section;
    for (String key : path) {
      typed =
          typed.flatMap(
              field -> field.value() instanceof Value.Fields in ? in.find(key) : Optional.empty());
    }
    if (typed.isPresent()) {
      return new Claim(module, name, Origin.TYPED, typed.get().line());
    }
    for (Requirement requirement : required) {
      if (requirement.module().equals(module) && requirement.shared().contains(name)) {
        Claim shared = claim(requirement.by(), name, settings);
        if (shared.origin() == Origin.TYPED) {
          return shared;
        }
      }
    }
    boolean setting = Key.of(settings).stream().anyMatch(key -> key.name().equals(path.get(0)));
    int line = section.map(Value.Field::line).orElse(0);
    return new Claim(module, name, setting ? Origin.DEFAULT : Origin.FIXED, line);
  }

  private Mistake clash(int port, Claim one, Claim other) {
    List<Claim> both =
        Stream.of(one, other)
            .sorted(Comparator.comparing(Claim::origin).thenComparing(Claim::line))
            .toList();
    Claim blamed = both.get(1);
    Claim holder = both.get(0);
    return new Mistake(
        blamed.line(),
        "port %d is wanted twice: by %s and by %s"
            .formatted(port, describe(blamed), describe(holder)),
        blamed.origin() == Origin.FIXED
            ? "Neither port can be changed, so leave out one of the two modules."
            : "Set " + blamed.key() + " to another port.");
  }

  private String describe(Claim claim) {
    String place = claim.line() == 0 ? "" : " (" + file + ":" + claim.line() + ")";
    return switch (claim.origin()) {
      case TYPED -> claim.key() + place;
      case DEFAULT -> "the default of " + claim.key() + place;
      case FIXED -> claim.name() + " in the module " + claim.module() + place;
    };
  }
}
