package dev.strixup.kernel.upgrade;

import dev.strixup.api.Change;
import dev.strixup.api.Command;
import dev.strixup.api.Node;
import dev.strixup.toolkit.NodeFiles;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/** Reboots a node that has started the kernel on trial, unless the controller stops it in time. */
final class ReturnTimer {
  static final int MINUTES = 10;

  private static final String TIMER = "strixup-kernel-trial.timer";
  private static final String SERVICE = "strixup-kernel-trial.service";
  private static final String FOLDER = "/etc/systemd/system/";

  private ReturnTimer() {}

  /** Installs the timer, which takes effect from the next boot. */
  static List<Command> install(String release, String grub) {
    Function<String, Command> write =
        unit ->
            NodeFiles.ROOT.write(
                FOLDER + unit,
                "644",
                Command.resource(ReturnTimer.class, unit)
                    .replace("@RELEASE@", release)
                    .replace("@MINUTES@", String.valueOf(MINUTES))
                    .replace("@GRUB@", grub));
    return List.of(write.apply(SERVICE), write.apply(TIMER), systemctl("enable", "--no-reload"));
  }

  /** Returns the change that stops the timer, if it is running. */
  static Optional<Change> stop(Node node) {
    return node.probe(Command.of("systemctl", "is-active", "--quiet", TIMER)).ok()
        ? Optional.of(Change.of("Cancel the return to the old kernel", systemctl("stop")))
        : Optional.empty();
  }

  /**
   * Deletes the timer's files. Unlike {@code systemctl disable}, this also works if the timer is
   * not installed.
   */
  static List<Command> remove() {
    return Stream.of(
            "sysinit.target.wants/" + TIMER, "emergency.target.wants/" + TIMER, TIMER, SERVICE)
        .map(name -> NodeFiles.ROOT.delete(FOLDER + name))
        .toList();
  }

  private static Command systemctl(String... words) {
    return Command.of("systemctl").with(words).with(TIMER).asRoot();
  }
}
