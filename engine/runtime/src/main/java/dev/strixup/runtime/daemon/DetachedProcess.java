package dev.strixup.runtime.daemon;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.strixup.api.Command;
import dev.strixup.api.Output;
import dev.strixup.runtime.CannotContinue;
import dev.strixup.runtime.Parallel;
import dev.strixup.ssh.LocalProgram;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import org.apache.commons.lang3.function.Failable;

/** A process that outlives the command that started it. */
final class DetachedProcess {
  private static final long LONGEST_LOG = 5 << 20;

  private DetachedProcess() {}

  static long start(List<String> command, Map<String, String> environment, Path folder, Path log) {
    if (log.toFile().length() > LONGEST_LOG) {
      Failable.run(() -> Files.move(log, Path.of(log + ".1"), StandardCopyOption.REPLACE_EXISTING));
    }
    List<String> words =
        Command.script(DetachedProcess.class, "detach.sh", log.toString())
            .with(command)
            .executable();
    ProcessBuilder builder = new ProcessBuilder(words).directory(folder.toFile());
    builder.environment().clear();
    builder.environment().putAll(environment);
    Output output = LocalProgram.run(builder, Duration.ofSeconds(30));
    if (!output.ok()) {
      throw new CannotContinue(
          "Cannot start " + command.get(0), output.tail(), "Check that bash is installed.");
    }
    return Long.parseLong(output.text());
  }

  /**
   * Returns the process if it is running and its command line contains the mark. The id alone is
   * not enough, because ids are reused after a reboot.
   */
  static Optional<ProcessHandle> find(long pid, String mark) {
    return ProcessHandle.of(pid)
        .filter(process -> process.info().commandLine().orElse("").contains(mark));
  }

  /**
   * Finds a process by its mark and first argument. The shell that waits for the process has the
   * same mark, but a different first argument.
   */
  static Optional<ProcessHandle> search(String firstArgument, String mark) {
    Optional<String> user = ProcessHandle.current().info().user();
    return ProcessHandle.allProcesses()
        .filter(process -> process.info().user().equals(user))
        .filter(
            process ->
                process
                    .info()
                    .arguments()
                    .filter(words -> words.length > 0 && words[0].equals(firstArgument))
                    .isPresent())
        .flatMap(process -> find(process.pid(), mark).stream())
        .findFirst();
  }

  /** Asks the process to end, and kills it if it does not. */
  static void stop(ProcessHandle process, BooleanSupplier running) {
    process.destroy();
    for (int round = 0; round < 400 && running.getAsBoolean(); round++) {
      if (round == 200) {
        process.destroyForcibly();
      }
      Parallel.sleep(Duration.ofMillis(25));
    }
  }

  /** Returns the last lines that were written to the log after the given offset. */
  static String tail(Path log, long after) {
    try (InputStream text = Files.newInputStream(log)) {
      text.skipNBytes(after <= Files.size(log) ? after : 0);
      return new Output(0, new String(text.readAllBytes(), UTF_8), "").tail();
    } catch (IOException unreadable) {
      return "";
    }
  }
}
