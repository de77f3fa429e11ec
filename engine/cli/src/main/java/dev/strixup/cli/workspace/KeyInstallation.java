package dev.strixup.cli.workspace;

import static java.util.Objects.requireNonNull;

import dev.strixup.runtime.CannotContinue;
import dev.strixup.runtime.PrivateFiles;
import dev.strixup.ssh.Destination;
import dev.strixup.ssh.Endpoint;
import dev.strixup.ssh.SshConfig;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * Installs the user's public key on a node with {@code ssh-copy-id}, and generates a key first if
 * there is none.
 */
public final class KeyInstallation {
  private KeyInstallation() {}

  public static void run(Endpoint endpoint, SshConfig config) {
    List<String> files = endpoint.identityFiles();
    String key =
        files.stream()
            .filter(file -> Files.exists(Path.of(file + ".pub")))
            .findFirst()
            .orElseGet(() -> generate(files));
    List<String> command = new ArrayList<>(List.of("ssh-copy-id", "-i", key + ".pub"));
    command.addAll(config.options());
    command.addAll(Destination.parse(endpoint.destination()).orElseThrow().arguments());
    interact(command);
  }

  private static String generate(List<String> candidates) {
    String file =
        Stream.concat(
                candidates.stream().filter(name -> name.endsWith("ed25519")), candidates.stream())
            .filter(name -> Files.notExists(Path.of(name)))
            .findFirst()
            .orElseThrow(
                () ->
                    new CannotContinue(
                        "None of your key files has a matching .pub file",
                        String.join("\n", candidates),
                        "Derive one: ssh-keygen -y -f KEY > KEY.pub"));
    PrivateFiles.folder(requireNonNull(Path.of(file).getParent()));
    interact(List.of("ssh-keygen", "-t", "ed25519", "-f", file));
    return file;
  }

  private static void interact(List<String> command) {
    String remedy = "Install a key by hand, then run init again.";
    try {
      if (new ProcessBuilder(command).inheritIO().start().onExit().join().exitValue() != 0) {
        throw new CannotContinue(command.get(0) + " failed", "", remedy);
      }
    } catch (IOException e) {
      throw new CannotContinue("Cannot run " + command.get(0), e.toString(), remedy);
    }
  }
}
