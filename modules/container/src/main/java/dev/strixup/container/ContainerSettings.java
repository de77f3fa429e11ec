package dev.strixup.container;

import dev.strixup.api.Scope;
import dev.strixup.api.Secret;
import dev.strixup.api.Setting;
import dev.strixup.serving.ServerNames;
import dev.strixup.serving.SettingChecks;
import dev.strixup.serving.service.ServerSettings;
import dev.strixup.serving.service.Task;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** The section {@code container}. */
public record ContainerSettings(
    @Setting("The image, with its registry. The same as `toolbox.image`.") String image,
    @Setting("The program and its arguments, as a list of words. Default: the image's own.")
        List<String> command,
    @Setting("Arguments for `command`, or else for the image's entrypoint, as a list of words.")
        List<String> args,
    @Setting("The port on which the server listens inside the container. It is not published.")
        int port,
    @Setting("Folders or files of the node that the server may read, as PATH or PATH:INSIDE.")
        List<String> mounts,
    @Setting("Environment variables for the server.") Map<String, String> env,
    @Setting(
            "Secret environment variables for the server, each as `{file: PATH}` or `{env: NAME}`.")
        Map<String, Secret> secretEnv,
    @Setting("The name that clients ask for. Default: the first that the server lists.")
        Optional<String> servedName,
    @Setting(value = "The same as `gateway.listen`.", byDefault = "127.0.0.1") String listen,
    @Setting("The same as `gateway.api-key`.") Optional<Secret> apiKey,
    @Setting(value = "The same as `gateway.allow-no-key`.", byDefault = "false") boolean allowNoKey,
    @Setting(
            value =
                "A server that makes no progress for this many seconds is restarted. The limit is"
                    + " doubled while it loads.",
            byDefault = "300")
        int hangSeconds,
    Optional<Scope> scope)
    implements ServerSettings {

  static final String TITLE = "The container's server";

  private static final ServerNames NAMES = ServerNames.first("container", 60127);

  public ContainerSettings {
    SettingChecks.require(
        port >= 1 && port <= 65535, "port", port + " is not a port", "Choose from 1 to 65535.");
    SettingChecks.require(
        command.isEmpty() || command.get(0).matches("\\S+"),
        "command",
        "its first word must be the name of a program, since no shell reads it",
        "Write a list of words, like [llama-server, --port, \"8080\"].");
    mounts.forEach(Mount::parse);
    requireNames("env", env.keySet());
    requireNames("secret-env", secretEnv.keySet());
    SettingChecks.servedName(servedName);
    SettingChecks.hangSeconds(hangSeconds);
    if (scope.isPresent()) {
      servedName = Optional.of(scope.get().model());
    }
  }

  /**
   * Allows any valid name, even {@code HF_TOKEN}, because this server downloads its own weights.
   */
  private static void requireNames(String key, Set<String> names) {
    for (String name : names) {
      SettingChecks.require(
          name.matches("[A-Za-z_]\\w*"),
          key,
          "\"" + name + "\" cannot name a variable",
          "Use letters, digits and _.");
    }
  }

  /** Returns the image, because strixup knows nothing else about the model. */
  @Override
  public String model() {
    return image;
  }

  @Override
  public ServerNames names() {
    return NAMES.in(scope);
  }

  Task task() {
    return scope
        .map(Scope::task)
        .filter(task -> !task.isEmpty())
        .map(Task::named)
        .orElse(Task.CHAT);
  }
}
