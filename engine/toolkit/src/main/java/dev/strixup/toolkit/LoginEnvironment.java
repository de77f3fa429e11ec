package dev.strixup.toolkit;

import static java.util.stream.Collectors.joining;

import dev.strixup.api.Command;
import dev.strixup.api.Node;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/**
 * The variables that the user has at a prompt on the node. Commands over SSH and systemd's units
 * see only some of them: Debian's ~/.bashrc, for example, returns early unless it is interactive.
 */
public final class LoginEnvironment {
  private static final List<String> PROXIES = List.of("https_proxy", "http_proxy", "all_proxy");

  private final Map<String, String> variables = new HashMap<>();

  private LoginEnvironment() {}

  /**
   * Reads the variables. This runs the user's start-up files, so call it only when there is work to
   * do.
   */
  public static LoginEnvironment of(Node node) {
    LoginEnvironment login = new LoginEnvironment();
    Command print = Command.script(LoginEnvironment.class, "login-environment.sh");
    for (String entry : node.probe(print).stdout().split("\0")) {
      String[] parts = entry.split("=", 2);
      if (parts.length == 2 && !parts[1].isBlank()) {
        login.variables.put(parts[0], parts[1]);
      }
    }
    return login;
  }

  /** Returns a variable's value, if it is set and not blank. */
  public Optional<String> get(String name) {
    return Optional.ofNullable(variables.get(name));
  }

  /**
   * Adds this login's proxy variables to a command. They may contain a password, so they are passed
   * on standard input.
   */
  public Command withProxy(Command command) {
    Map<String, String> proxy = proxy();
    if (proxy.isEmpty()) {
      return command;
    }
    // apt and curl read only the lower-case names, and some programs only the upper-case ones.
    String lines =
        proxy.entrySet().stream()
            .map(
                each ->
                    "%1$s=%3$s\n%2$s=%3$s\n"
                        .formatted(each.getKey(), upper(each.getKey()), each.getValue()))
            .collect(joining());
    Command wrapped =
        Command.script(LoginEnvironment.class, "with-variables.sh")
            .with(command.executable())
            .withInput(lines + "\n" + command.input())
            .withTimeout(command.timeout());
    return command.root() ? wrapped.asRoot() : wrapped;
  }

  /** Describes the proxy settings in one line, as evidence for a problem. */
  public String route() {
    Map<String, String> proxy = proxy();
    return proxy.isEmpty()
        ? "The user's login sets no proxy."
        : proxy.entrySet().stream()
            .map(each -> each.getKey() + "=" + each.getValue().replaceFirst("(?<=^|://)[^/]*@", ""))
            .collect(joining(" ", "The user's login sets ", ""));
  }

  private Map<String, String> proxy() {
    Map<String, String> proxy = new TreeMap<>();
    PROXIES.forEach(name -> inEitherCase(name).ifPresent(value -> proxy.put(name, value)));
    if (!proxy.isEmpty()) {
      inEitherCase("no_proxy").ifPresent(hosts -> proxy.put("no_proxy", hosts));
    }
    return proxy;
  }

  private Optional<String> inEitherCase(String name) {
    return get(name).or(() -> get(upper(name))).map(value -> value.replaceAll("\\R", ""));
  }

  private static String upper(String name) {
    return name.toUpperCase(Locale.ROOT);
  }
}
