package dev.strixup.runtime;

import dev.strixup.ssh.ConnectionFactory;
import java.io.IOException;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.util.HexFormat;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * Where strixup keeps things on the controller, and how it reaches nodes from there.
 *
 * @param state this controller's history, key, bundles and logs
 * @param cache files that can be downloaded again, shared between state folders
 * @param installation the folder that holds {@code bin}, {@code lib} and the shipped bundles
 * @param connectionFactory opens every connection to a node, for commands and for the worker
 */
public record Home(
    Path state,
    Path cache,
    Path installation,
    Map<String, String> environment,
    ConnectionFactory connectionFactory) {

  public static Home of(Path installation, Map<String, String> environment) {
    Function<String, Optional<Path>> path =
        name -> Optional.ofNullable(environment.get(name)).filter(v -> !v.isEmpty()).map(Path::of);
    Path user = path.apply("HOME").orElse(Path.of(System.getProperty("user.home")));
    Path state =
        path.apply("STRIXUP_HOME")
            .orElse(
                path.apply("XDG_STATE_HOME")
                    .orElse(user.resolve(".local/state"))
                    .resolve("strixup"));
    Path cache = path.apply("XDG_CACHE_HOME").orElse(user.resolve(".cache")).resolve("strixup");
    return new Home(
        real(state.toAbsolutePath().normalize()),
        cache.toAbsolutePath(),
        installation,
        environment,
        ConnectionFactory.SSH);
  }

  /** Returns a copy that connects to the nodes through another factory. */
  public Home with(ConnectionFactory other) {
    return new Home(state, cache, installation, environment, other);
  }

  /** Resolves links, even in a path that does not exist yet, so that a folder has only one name. */
  private static Path real(Path path) {
    try {
      return path.toRealPath();
    } catch (IOException absent) {
      Path parent = path.getParent();
      return parent == null ? path : real(parent).resolve(path.getFileName());
    }
  }

  /** Returns an environment variable, or empty if it is unset or has an empty value. */
  public Optional<String> variable(String name) {
    return Optional.ofNullable(environment.get(name)).filter(value -> !value.isEmpty());
  }

  public Path bundles() {
    return state.resolve("bundles");
  }

  /** The folder that holds one subfolder per cluster, named after the cluster. */
  public Path clusters() {
    return state.resolve("clusters");
  }

  public Path engine(String file) {
    return state.resolve("engine").resolve(file);
  }

  public Path log(String name) {
    return PrivateFiles.folder(state.resolve("logs")).resolve(name + ".log");
  }

  public Path launcher() {
    return installation.resolve("bin/strixup");
  }

  /** A random id that distinguishes this state folder from all others, on any machine. */
  public String id() {
    return randomOnce(state.resolve("id"), 8);
  }

  /** The owner's key, which signs what the worker may do. Workers of one owner share it. */
  public String key() {
    Optional<Path> given = variable("STRIXUP_KEY_FILE").map(Path::of);
    String key =
        given.isPresent()
            ? PrivateFiles.read(given.get()).orElse("").strip()
            : randomOnce(state.resolve("key"), 32);
    if (key.length() < 32) {
      throw new BadInput(
          given.orElse(state.resolve("key")) + " does not hold a key of at least 32 characters",
          given.isPresent()
              ? "Make one, readable by you alone, with: openssl rand -hex 32"
              : "Restore it from a backup. Or delete it, and strixup makes a new one; a run that was"
                  + " in progress must then be cancelled and applied again.");
    }
    return key;
  }

  private static synchronized String randomOnce(Path file, int bytes) {
    Supplier<String> create =
        () -> {
          byte[] random = new byte[bytes];
          new SecureRandom().nextBytes(random);
          PrivateFiles.write(file, HexFormat.of().formatHex(random) + "\n");
          return PrivateFiles.read(file).orElseThrow();
        };
    return PrivateFiles.read(file)
        .orElseGet(
            () ->
                PrivateFiles.locked(
                    file.resolveSibling(".lock"), () -> PrivateFiles.read(file).orElseGet(create)))
        .strip();
  }

  /** Omits the environment, which may hold secrets. */
  @Override
  public String toString() {
    return state.toString();
  }
}
