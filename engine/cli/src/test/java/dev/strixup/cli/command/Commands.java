package dev.strixup.cli.command;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.strixup.api.ConnectionLost;
import dev.strixup.cli.relay.EarlierAttempt;
import dev.strixup.cli.relay.InOwnProcess;
import dev.strixup.cli.view.Terminal;
import dev.strixup.runtime.Home;
import dev.strixup.runtime.Json;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;

/**
 * Runs commands in this process, with the real bundles and a home of their own. No node is in
 * reach.
 */
record Commands(Path folder) {
  static final Path ROOT = Path.of(System.getProperty("strixup.root"));

  record Result(int exitCode, String out, String err) {
    Result exits(int code) {
      assertThat(exitCode).as("%s", this).isEqualTo(code);
      assertThat(err).doesNotContain("did not expect");
      return this;
    }

    /** One field of the JSON, by a pointer such as {@code /runs/0/kind}. */
    String at(String pointer) {
      return json().at(pointer).asText();
    }

    JsonNode json() {
      return Json.read(out, JsonNode.class);
    }
  }

  Result run(Object... arguments) {
    Home home =
        Home.of(
                ROOT.resolve("bundles/target"),
                Map.of("STRIXUP_HOME", folder.resolve("home").toString()))
            .with(
                (endpoint, credentials, patience) -> {
                  throw new ConnectionLost("Cannot reach " + endpoint.host());
                });
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    ByteArrayOutputStream err = new ByteArrayOutputStream();
    Terminal terminal =
        new Terminal(
            InputStream.nullInputStream(),
            new PrintStream(out, true, UTF_8),
            new PrintStream(err, true, UTF_8),
            Terminal.Screen.NONE);
    int exitCode =
        Invocation.run(
            home,
            new InOwnProcess(home, terminal, EarlierAttempt.NONE),
            terminal,
            Arrays.stream(arguments).map(Object::toString).toArray(String[]::new));
    return new Result(exitCode, out.toString(UTF_8), err.toString(UTF_8));
  }

  Path file(String text) throws IOException {
    return Files.writeString(folder.resolve("cluster.yaml"), text);
  }
}
