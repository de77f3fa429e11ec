package dev.strixup.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.strixup.api.Command;
import dev.strixup.api.Node;
import dev.strixup.api.Output;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Runs the real scripts locally, in the test's own home folder and with a clean environment. */
public class LocalNode implements Node {
  public final List<Command> commands = new ArrayList<>();
  public final Path home;

  protected final Map<String, String> variables = new HashMap<>();

  public LocalNode(Path home) {
    this.home = home;
    variables.putAll(
        Map.of("HOME", home.toString(), "PATH", "/usr/bin:/bin", "SHELL", "/bin/bash"));
    variables.put("STRIXUP_ENVIRONMENT", home.resolve("environment").toString());
  }

  @Override
  public String name() {
    return "local";
  }

  @Override
  public int index() {
    return 0;
  }

  @Override
  public Output probe(Command command) {
    commands.add(command);
    List<String> words = new ArrayList<>(List.of("env"));
    words.addAll(command.executable());
    ProcessBuilder builder = new ProcessBuilder(words).directory(home.toFile());
    builder.environment().clear();
    builder.environment().putAll(variables);
    try {
      Process process = builder.start();
      try (OutputStream input = process.getOutputStream()) {
        input.write(command.input().getBytes(UTF_8));
      }
      String stdout = new String(process.getInputStream().readAllBytes(), UTF_8);
      String stderr = new String(process.getErrorStream().readAllBytes(), UTF_8);
      return new Output(process.waitFor(), stdout, stderr);
    } catch (IOException | InterruptedException e) {
      throw new AssertionError(e);
    }
  }
}
