package dev.strixup.ssh;

import dev.strixup.api.Output;
import dev.strixup.api.Problem;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The user's SSH configuration, read by {@code ssh -G}. JSch's own parser silently misreads {@code
 * Include}, {@code Match} and {@code ProxyJump}.
 *
 * @param file as for {@code ssh -F}
 * @param folder where relative paths start
 * @param environment the user's environment variables, which the configuration can read
 */
public record SshConfig(Optional<Path> file, Path folder, Map<String, String> environment) {

  /** The options that make an OpenSSH program read this configuration. */
  public List<String> options() {
    return file.map(path -> List.of("-F", path.toString())).orElse(List.of());
  }

  /**
   * Resolves a destination without contacting the node.
   *
   * @throws Refusal if OpenSSH's client is missing or rejects the configuration
   */
  public Endpoint resolve(Destination destination) {
    Map<String, List<String>> settings = ask(destination);
    Function<String, String> one =
        key -> settings.getOrDefault(key, List.of("")).get(0).replaceFirst("^none$", "");
    String host = one.apply("hostname");
    String port = one.apply("port");
    String user = one.apply("user");
    Map<String, String> tokens =
        Map.of(
            "%%",
            "%",
            "%h",
            host,
            "%p",
            port,
            "%r",
            user,
            "%n",
            destination.host(),
            "%d",
            System.getProperty("user.home"),
            "%u",
            System.getProperty("user.name"));
    Function<Stream<String>, List<String>> paths =
        names ->
            names
                .filter(name -> !name.isEmpty() && !name.equals("none"))
                .map(name -> path(expand(name, tokens)))
                .toList();
    Function<String, Stream<String>> all = key -> settings.getOrDefault(key, List.of()).stream();
    return new Endpoint(
        destination.toString(),
        host,
        Integer.parseInt(port),
        user,
        proxy(expand(one.apply("proxycommand"), tokens), one.apply("proxyjump"), host, port),
        folder.toString(),
        paths.apply(all.apply("identityfile")),
        paths.apply(all.apply("certificatefile")),
        one.apply("identitiesonly").equals("yes"),
        agent(all.apply("identityagent").findFirst().orElse(Endpoint.USUAL_AGENT), tokens),
        paths.apply(
            Stream.concat(all.apply("userknownhostsfile"), all.apply("globalknownhostsfile"))
                .flatMap(SshConfig::fileNames)),
        one.apply("hostkeyalias"),
        one.apply("hashknownhosts").equals("yes"),
        Set.of("accept-new", "false").contains(one.apply("stricthostkeychecking")));
  }

  private Map<String, List<String>> ask(Destination destination) {
    List<String> command = new ArrayList<>(List.of("env", "ssh", "-G", "-T"));
    command.addAll(options());
    command.addAll(destination.arguments());
    ProcessBuilder builder = new ProcessBuilder(command).directory(folder.toFile());
    // Java would search this process's PATH for ssh, whereas env searches the given environment's.
    if (!environment.equals(System.getenv())) {
      builder.environment().clear();
      builder.environment().putAll(environment);
    }
    Output output = LocalProgram.run(builder, Duration.ofSeconds(30));
    if (!output.ok()) {
      throw new Refusal(
          Refusal.Kind.CONFIGURATION,
          output.exitCode() == 127
              ? new Problem(
                  "OpenSSH's client is not installed", "", "Install it, so that ssh runs.")
              : new Problem(
                  "OpenSSH cannot resolve " + destination + ": " + output.stderr().strip(),
                  "",
                  "Fix the SSH configuration until ssh -G " + destination.host() + " works."));
    }
    Map<String, List<String>> settings = new HashMap<>();
    for (String line : output.stdout().lines().toList()) {
      String[] parts = line.split(" ", 2);
      if (parts.length == 2) {
        settings.computeIfAbsent(parts[0], key -> new ArrayList<>()).add(parts[1]);
      }
    }
    return settings;
  }

  /** A jump is left to OpenSSH, which knows the jump host's own settings and keys. */
  private List<String> proxy(String command, String jumps, String host, String port) {
    if (!command.isEmpty()) {
      return List.of("sh", "-c", "exec " + command);
    }
    if (jumps.isEmpty()) {
      return List.of();
    }
    List<String> words = new ArrayList<>(List.of("ssh", "-o", "BatchMode=yes"));
    words.addAll(options());
    int last = jumps.lastIndexOf(',');
    if (last >= 0) {
      words.addAll(List.of("-J", jumps.substring(0, last)));
    }
    words.addAll(List.of("-W", "[" + host + "]:" + port));
    String hop = jumps.substring(last + 1);
    words.addAll(Destination.parse(hop).map(Destination::arguments).orElse(List.of("--", hop)));
    return words;
  }

  private String agent(String setting, Map<String, String> tokens) {
    if (setting.equals("none")) {
      return "";
    }
    if (setting.equals(Endpoint.USUAL_AGENT) || setting.equals("$" + Endpoint.USUAL_AGENT)) {
      return Endpoint.USUAL_AGENT;
    }
    return setting.startsWith("$")
        ? environment.getOrDefault(setting.substring(1), "")
        : path(expand(setting, tokens));
  }

  /** {@code ssh -G} prints several files on one line, and quotes none that holds a space. */
  private static Stream<String> fileNames(String line) {
    return Arrays.stream(line.split(" (?=[/~]|\\.\\.?/)"));
  }

  private String path(String name) {
    String home = Matcher.quoteReplacement(System.getProperty("user.home"));
    return folder.resolve(name.replaceFirst("^~(?=/)", home)).normalize().toString();
  }

  /** Leaves out the environment, which may contain secrets. */
  @Override
  public String toString() {
    return options().toString();
  }

  private static String expand(String text, Map<String, String> tokens) {
    return Pattern.compile("%.")
        .matcher(text)
        .replaceAll(
            token -> Matcher.quoteReplacement(tokens.getOrDefault(token.group(), token.group())));
  }
}
