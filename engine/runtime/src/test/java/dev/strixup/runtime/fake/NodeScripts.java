package dev.strixup.runtime.fake;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.strixup.api.Command;
import dev.strixup.api.Output;
import dev.strixup.runtime.Checksum;
import dev.strixup.runtime.PrivateFiles;
import dev.strixup.runtime.nodes.NodeLock;
import dev.strixup.runtime.record.Recorder;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.commons.lang3.function.Failable;

/**
 * Runs the real {@code record.sh} and {@code node-lock.sh} for one fake node. A temporary folder
 * stands for its {@code /var/lib}, {@code /run} and {@code /proc}, so a test can move its clock.
 */
public final class NodeScripts {
  private final Path root = Failable.get(() -> Files.createTempDirectory("strixup-node"));
  private Instant booted = Instant.now();

  /** Where the node's absolute path lies on this machine. */
  public Path path(String onNode) {
    return root.resolve(onNode.substring(1));
  }

  /** Runs a command of the form {@code bash -c SCRIPT NAME ARGUMENT...}. */
  public Output run(List<String> executable, String input) {
    List<String> words = new ArrayList<>(executable);
    words.set(2, words.get(2).replace("/proc/", root + "/proc/"));
    words.replaceAll(
        word ->
            word.startsWith(NodeLock.FOLDER) || word.startsWith(NodeLock.RECORD_FOLDER)
                ? path(word).toString()
                : word);
    try {
      Files.createDirectories(path("/proc"));
      Files.writeString(
          path("/proc/uptime"), Duration.between(booted, Instant.now()).toSeconds() + ".00 0.00\n");
      ProcessBuilder script =
          new ProcessBuilder(words)
              .redirectInput(Files.writeString(path("/input"), input).toFile())
              .redirectError(path("/errors").toFile());
      script.environment().put("SUDO_GID", Files.getAttribute(root, "unix:gid").toString());
      Process process = script.start();
      String printed = new String(process.getInputStream().readAllBytes(), UTF_8);
      return new Output(
          process.onExit().join().exitValue(), printed, Files.readString(path("/errors")));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Runs {@code record.sh} with a verb and its arguments. */
  public Output record(String input, String... words) {
    return run(
        Command.script(Recorder.class, "record.sh", NodeLock.RECORD_FOLDER, NodeLock.FOLDER)
            .with(words)
            .executable(),
        input);
  }

  /** The run that has the lease, or a dash. */
  public String holder() {
    return look().get(0);
  }

  /** Takes the lease from whoever has it. */
  public void seize(String run) {
    List<String> seen = look();
    assertThat(record("", "take", run, seen.get(0), seen.get(2)).ok()).isTrue();
  }

  /** The holder, the lease's age, the checksums of the record and the results, and the login. */
  public List<String> look() {
    return record("", "look").stdout().lines().toList();
  }

  /**
   * Each file under {@code /var} and {@code /run}, with the time of its last change and its text.
   */
  public Map<String, String> snapshot() {
    try (Stream<Path> files = Files.walk(root)) {
      Map<String, String> snapshot = new TreeMap<>();
      for (Path file : files.filter(Files::isRegularFile).toList()) {
        if (file.startsWith(path("/var")) || file.startsWith(path("/run"))) {
          snapshot.put(
              root.relativize(file).toString(),
              Files.getLastModifiedTime(file) + " " + Checksum.of(Files.readString(file)));
        }
      }
      return snapshot;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public void pass(Duration time) {
    booted = booted.minus(time);
  }

  public void reboot() {
    PrivateFiles.delete(path("/run"));
    booted = Instant.now();
  }

  public void delete() {
    PrivateFiles.delete(root);
  }
}
