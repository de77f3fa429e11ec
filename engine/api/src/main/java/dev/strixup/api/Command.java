package dev.strixup.api;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/**
 * An argument list to run on a node. No shell interprets the arguments: they are passed literally.
 */
public final class Command {
  private static final Duration DEFAULT_TIMEOUT = Duration.ofMinutes(2);
  private static final Pattern PLAIN = Pattern.compile("[\\w@%+=:,./-]+");

  private final List<String> arguments;
  private final Optional<String> script;
  private final boolean root;
  private final String input;
  private final Duration timeout;

  private Command(
      List<String> arguments,
      Optional<String> script,
      boolean root,
      String input,
      Duration timeout) {
    if (arguments.isEmpty()) {
      throw new IllegalArgumentException("A command needs a program");
    }
    if (arguments.stream().anyMatch(argument -> argument.indexOf('\0') >= 0)) {
      throw new IllegalArgumentException("An argument cannot hold a NUL character");
    }
    if (input.indexOf('\0') >= 0) {
      throw new IllegalArgumentException("A command's input cannot hold a NUL character");
    }
    this.arguments = List.copyOf(arguments);
    this.script = script;
    this.root = root;
    this.input = input;
    this.timeout = timeout;
  }

  public static Command of(String... arguments) {
    return of(List.of(arguments));
  }

  public static Command of(List<String> arguments) {
    return new Command(arguments, Optional.empty(), false, "", DEFAULT_TIMEOUT);
  }

  /**
   * Creates a command that runs a bash script. The script is the resource {@code name} in the
   * package of {@code owner}.
   */
  public static Command script(Class<?> owner, String name, String... arguments) {
    return new Command(
        Lists.concat(List.of(name), List.of(arguments)),
        Optional.of(resource(owner, name)),
        false,
        "",
        DEFAULT_TIMEOUT);
  }

  /** Returns the text of a resource in the package of {@code owner}. */
  public static String resource(Class<?> owner, String name) {
    try (InputStream stream = owner.getResourceAsStream(name)) {
      if (stream == null) {
        throw new IllegalArgumentException("No resource " + name + " beside " + owner.getName());
      }
      return new String(stream.readAllBytes(), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Adds arguments. */
  public Command with(List<String> more) {
    return new Command(Lists.concat(arguments, more), script, root, input, timeout);
  }

  public Command with(String... more) {
    return with(List.of(more));
  }

  public Command asRoot() {
    return new Command(arguments, script, true, input, timeout);
  }

  /** Sets standard input. Input is never shown or logged, so use it to pass secrets. */
  public Command withInput(String text) {
    return new Command(arguments, script, root, text, timeout);
  }

  /** Replaces the default timeout of two minutes. Use a job for work that can take many minutes. */
  public Command withTimeout(Duration limit) {
    return new Command(arguments, script, root, input, limit);
  }

  /** The program, or the script's name, and its arguments. */
  public List<String> arguments() {
    return arguments;
  }

  /**
   * The argument list that the node executes. This is {@link #arguments}, preceded for a script by
   * {@code bash -c} and the script's text.
   */
  public List<String> executable() {
    return script
        .map(text -> Lists.concat(List.of("bash", "-c", text), arguments))
        .orElse(arguments);
  }

  public boolean root() {
    return root;
  }

  public String input() {
    return input;
  }

  public Duration timeout() {
    return timeout;
  }

  /** The command as a person would type it in a POSIX shell. */
  @Override
  public String toString() {
    return (root ? "sudo " : "") + arguments.stream().map(Command::quote).collect(joining(" "));
  }

  private static String quote(String word) {
    return PLAIN.matcher(word).matches() ? word : "'" + word.replace("'", "'\\''") + "'";
  }
}
