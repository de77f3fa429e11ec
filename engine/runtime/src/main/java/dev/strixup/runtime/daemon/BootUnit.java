package dev.strixup.runtime.daemon;

import static java.util.stream.Collectors.joining;

import dev.strixup.api.Command;
import dev.strixup.api.Output;
import dev.strixup.runtime.BadInput;
import dev.strixup.runtime.CannotContinue;
import dev.strixup.runtime.Home;
import dev.strixup.runtime.PrivateFiles;
import dev.strixup.ssh.LocalProgram;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.apache.commons.lang3.function.Failable;

/** A systemd user unit that starts the engine at boot, with nobody logged in. */
public record BootUnit(Home home) {
  /** The user's environment variables that the engine needs. None of them is secret. */
  private static final Pattern KEPT =
      Pattern.compile(
          "PATH|JAVA_HOME|XDG_CACHE_HOME|XDG_CONFIG_HOME|STRIXUP_(TEMPORAL|KEY_FILE|UI)"
              + "|TEMPORAL_(ADDRESS|NAMESPACE|TLS|TLS_SERVER_NAME|TLS_\\w+_PATH)");

  public String name() {
    return "strixup-" + home.id() + ".service";
  }

  public boolean installed() {
    return Files.exists(folder().resolve("default.target.wants").resolve(name()));
  }

  public void install() {
    if (Files.notExists(Path.of("/run/systemd/system"))) {
      throw new CannotContinue(
          "This machine does not run systemd, so the engine cannot be started at boot",
          "",
          "Have your system run strixup engine start at boot.");
    }
    if (!Files.isExecutable(home.launcher())) {
      throw new CannotContinue(
          "The engine cannot be started at boot, since " + home.launcher() + " cannot be run",
          "",
          "Install strixup again.");
    }
    if (home.variable("TEMPORAL_API_KEY").isPresent()) {
      throw new BadInput(
          "A boot unit cannot store TEMPORAL_API_KEY", "Use a client certificate instead.");
    }
    String user = System.getProperty("user.name");
    if (!LocalProgram.run("loginctl", "--no-ask-password", "enable-linger", user).ok()) {
      require(
          LocalProgram.run("sudo", "-n", "loginctl", "enable-linger", user),
          "Run: sudo loginctl enable-linger " + user);
    }
    PrivateFiles.write(folder().resolve(name()), text());
    link();
    // The next boot needs only the link. The reload may fail if the user manager is not running
    // yet.
    LocalProgram.run("systemctl", "--user", "daemon-reload");
    require(LocalProgram.run("sync"), "Check the disk.");
  }

  /** Removes the unit. Lingering stays enabled, because other services may depend on it. */
  public void remove() {
    if (Files.exists(folder().resolve(name()))) {
      PrivateFiles.delete(folder().resolve("default.target.wants").resolve(name()));
      PrivateFiles.delete(folder().resolve(name()));
      LocalProgram.run("systemctl", "--user", "daemon-reload");
    }
  }

  String text() {
    SortedMap<String, String> variables = new TreeMap<>(home.environment());
    variables.keySet().removeIf(name -> !KEPT.matcher(name).matches());
    variables.put("STRIXUP_HOME", home.state().toString());
    variables.put("JAVA_HOME", System.getProperty("java.home"));
    return Command.resource(BootUnit.class, "engine.service")
        .formatted(
            variables.entrySet().stream()
                .map(entry -> "Environment=" + quote(entry.getKey() + "=" + entry.getValue()))
                .collect(joining("\n")),
            quote(home.launcher().toString()).replace("$", "$$"));
  }

  private void link() {
    Path link = PrivateFiles.folder(folder().resolve("default.target.wants")).resolve(name());
    PrivateFiles.delete(link);
    Failable.run(() -> Files.createSymbolicLink(link, folder().resolve(name())));
  }

  /** Where the user manager looks at boot, when no login has set XDG_CONFIG_HOME. */
  private Path folder() {
    return Path.of(
        home.variable("HOME").orElse(System.getProperty("user.home")), ".config/systemd/user");
  }

  private static String quote(String text) {
    return '"'
        + text.replace("\\", "\\\\").replace("\"", "\\\"").replace("\n", "\\n").replace("%", "%%")
        + '"';
  }

  private static void require(Output output, String remedy) {
    if (!output.ok()) {
      throw new CannotContinue("Cannot set the engine up to start at boot", output.tail(), remedy);
    }
  }
}
