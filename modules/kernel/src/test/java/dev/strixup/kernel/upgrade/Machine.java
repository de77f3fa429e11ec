package dev.strixup.kernel.upgrade;

import static org.assertj.core.api.Assertions.assertThat;

import dev.strixup.api.Command;
import dev.strixup.api.Output;
import dev.strixup.testkit.FakeNode;
import dev.strixup.testkit.Program;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;

/** A fake node with GRUB, which starts its single entry or else its default. */
abstract class Machine {
  static final String NEXT = "next_entry";
  private static final String TIMER = "strixup-kernel-trial.timer";
  private static final String WANTS = "/etc/systemd/system/sysinit.target.wants/" + TIMER;

  /** What a kernel does when it is started. */
  enum Boot {
    WORKS,
    PANICS,
    FINDS_NO_DISK,
    HAS_NO_NETWORK
  }

  final FakeNode node;
  final String old;
  final String newer;
  final List<String> started = new ArrayList<>();
  Boot newerKernel = Boot.WORKS;

  Machine(FakeNode node, String grub, String old, String newer) {
    this.node = node;
    this.old = old;
    this.newer = newer;
    node.state().put("running", old);
    node.on("uname", command -> Program.prints(running() + "\n"))
        .on("systemctl", this::systemctl)
        .on("journalctl", command -> Program.prints(node.state().getOrDefault("journal", "")))
        .atBoot(this::boot);
    prints("sync", "");
    prints("stat", "15000000\n65000000\n");
    prints("free-space.sh", "500000000\n");
    prints(grub + "-probe", "");
    does(grub + "-reboot", words -> node.state().put(NEXT, words.get(1)));
    does(grub + "-editenv", words -> node.state().remove(words.get(3)));
  }

  /** The entry that GRUB starts unless it is told another. */
  abstract String defaultEntry();

  abstract String releaseOf(String entry);

  abstract String argumentsOf(String entry);

  /** Installs a kernel as the package's scripts would. */
  abstract void install(String release);

  String running() {
    return node.state().get("running");
  }

  String defaultKernel() {
    return releaseOf(defaultEntry());
  }

  boolean timerRuns() {
    return node.state().containsKey(TIMER);
  }

  final void prints(String program, String text) {
    node.on(program, command -> Program.prints(text));
  }

  final void does(String program, Consumer<List<String>> effect) {
    node.on(
        program,
        command -> {
          effect.accept(command.arguments());
          return Program.prints("");
        });
  }

  /** In the order of their versions. */
  List<String> installed() {
    return node.files().keySet().stream()
        .filter(path -> path.startsWith("/boot/vmlinuz-"))
        .map(path -> path.substring("/boot/vmlinuz-".length()))
        .toList();
  }

  private void boot() {
    String entry = Objects.requireNonNullElse(node.state().remove(NEXT), defaultEntry());
    String release = releaseOf(entry);
    started.add(release);
    node.state().put("running", release);
    node.state().remove(TIMER);
    if (node.files().containsKey(WANTS)
        && node.files().get("/etc/systemd/system/" + TIMER).contains("Version=" + release + "\n")) {
      node.state().put(TIMER, "active");
    }
    if (release.equals(newer) && newerKernel != Boot.WORKS) {
      switch (newerKernel) {
        case PANICS -> assertThat(argumentsOf(entry)).contains("panic=10");
        case FINDS_NO_DISK ->
            assertThat(argumentsOf(entry))
                .contains("rd.timeout=300", "rd.shell=0", "rd.emergency=reboot");
        default -> assertThat(timerRuns()).as("the timer that reboots the node").isTrue();
      }
      assertThat(defaultKernel()).as("the kernel that comes next").isEqualTo(old);
      node.state()
          .put("journal", newerKernel == Boot.HAS_NO_NETWORK ? "Linux version " + release : "");
      boot();
    }
  }

  private Output systemctl(Command command) {
    switch (command.arguments().get(1)) {
      case "enable" -> node.file(WANTS, "");
      case "stop" -> node.state().remove(TIMER);
      default -> {
        return timerRuns() ? Program.prints("") : Program.fails(3, "");
      }
    }
    return Program.prints("");
  }
}
