package dev.strixup.runtime.trust;

import dev.strixup.api.Problem;
import dev.strixup.api.Secret;
import dev.strixup.api.StepFailure;
import dev.strixup.runtime.CannotContinue;
import dev.strixup.runtime.Checksum;
import dev.strixup.runtime.Home;
import dev.strixup.runtime.PrivateFiles;
import dev.strixup.ssh.Credentials;
import dev.strixup.ssh.Endpoint;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFileAttributes;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;

/**
 * Passes to the worker the credentials that only the user's login session has: environment
 * variables that hold secrets, the SSH agent's socket, and typed passwords. They are stored in a
 * private folder under {@code /tmp}, so no backup of the state folder contains them. They are
 * deleted when the run ends, or by a reboot.
 */
public final class SecretHandover implements Credentials {
  private final Home home;
  private final Path folder;
  private final Map<String, String> held = new ConcurrentHashMap<>();
  private final Secrets secrets = new Secrets();

  public SecretHandover(Home home, String cluster) {
    this.home = home;
    folder = root(home).resolve(cluster);
  }

  /** Deletes the credentials that were handed over, for all clusters. */
  public static void clearAll(Home home) {
    if (isPrivate(home)) {
      PrivateFiles.delete(root(home));
    }
  }

  /** The clusters for which something has been handed over. */
  public static List<String> clusters(Home home) {
    return isPrivate(home)
        ? PrivateFiles.list(root(home)).stream().map(it -> it.getFileName().toString()).toList()
        : List.of();
  }

  private static synchronized <T> T exclusively(Home home, Supplier<T> task) {
    return PrivateFiles.locked(home.engine("handover.lock"), task);
  }

  /** The path must not depend on the login, as TMPDIR and XDG_RUNTIME_DIR do. */
  private static Path root(Home home) {
    return Path.of("/tmp", "strixup-" + Checksum.of(home.id() + home.state()).substring(0, 16));
  }

  /** Uses this process's SSH agent and variables in preference to any handed over earlier. */
  public void fromThisLogin(List<Secret> wanted) {
    home.variable(Endpoint.USUAL_AGENT).ifPresent(socket -> hold(Kind.AGENT_SOCKET, "", socket));
    for (Secret secret : wanted) {
      if (secret.source() == Secret.Source.ENV) {
        home.variable(secret.reference()).ifPresent(v -> held.put("ENV " + secret.reference(), v));
      }
    }
  }

  /** Keeps a credential in memory until {@link #deliver}. */
  public void hold(Kind kind, String subject, String value) {
    held.put(kind + " " + subject, value);
    if (kind != Kind.AGENT_SOCKET) {
      secrets.add(value);
    }
  }

  /**
   * Delivers the credentials and starts the run under one lock, so they cannot be cleared in
   * between.
   */
  public <T> T deliverFor(Supplier<T> start) {
    return exclusively(
        home,
        () -> {
          deliver();
          return start.get();
        });
  }

  public void deliver() {
    if (held.isEmpty()) {
      return;
    }
    PrivateFiles.folder(folder);
    if (!isPrivate(home)) {
      throw new CannotContinue(
          root(home) + " is not private to you", "", "Remove it, and try again.");
    }
    held.forEach((key, value) -> PrivateFiles.write(folder.resolve(Checksum.of(key)), value));
  }

  /**
   * Clears the credentials after a run has ended, unless the cluster's next run has already begun.
   */
  public void clearUnless(BooleanSupplier underWay) {
    exclusively(
        home,
        () -> {
          if (!underWay.getAsBoolean()) {
            secrets.forget();
            if (isPrivate(home)) {
              PrivateFiles.delete(folder);
            }
          }
          return true;
        });
  }

  @Override
  public Optional<String> find(Kind kind, String subject) {
    Optional<String> found = lookUp(kind + " " + subject);
    if (kind == Kind.AGENT_SOCKET) {
      return found.or(() -> home.variable(Endpoint.USUAL_AGENT));
    }
    found.ifPresent(secrets::add);
    return found;
  }

  /**
   * Looks up a secret, and registers its value so that it is redacted if a node's log repeats it.
   */
  public Optional<String> find(Secret secret) {
    String reference = secret.reference();
    Optional<String> value =
        (secret.source() == Secret.Source.ENV
                ? lookUp("ENV " + reference).or(() -> home.variable(reference))
                : file(reference))
            .map(String::strip)
            .filter(text -> !text.isEmpty());
    value.ifPresent(secrets::add);
    return value;
  }

  public String reveal(Secret secret) {
    return find(secret).orElseThrow(() -> new StepFailure(missing(secret)));
  }

  /** The secrets that have been read or typed so far. */
  public Secrets secrets() {
    return secrets;
  }

  private static Problem missing(Secret secret) {
    return secret.source() == Secret.Source.ENV
        ? new Problem(
            "The variable " + secret.reference() + " is not set, or is empty",
            "",
            "Set it, and run strixup from that shell.")
        : new Problem(
            "The file " + secret.reference() + " is missing, empty or unreadable",
            "",
            "Put the secret in that file on the controller.");
  }

  private static Optional<String> file(String path) {
    try {
      return Optional.of(Files.readString(Path.of(path)));
    } catch (IOException unreadable) {
      return Optional.empty();
    }
  }

  private Optional<String> lookUp(String key) {
    return Optional.ofNullable(held.get(key))
        .or(
            () ->
                isPrivate(home)
                    ? PrivateFiles.read(folder.resolve(Checksum.of(key)))
                    : Optional.empty());
  }

  private static boolean isPrivate(Home home) {
    try {
      PosixFileAttributes root =
          Files.readAttributes(root(home), PosixFileAttributes.class, LinkOption.NOFOLLOW_LINKS);
      return root.isDirectory()
          && root.owner().equals(Files.getOwner(home.state().resolve("id")))
          && PosixFilePermissions.toString(root.permissions()).equals("rwx------");
    } catch (IOException absent) {
      return false;
    }
  }
}
