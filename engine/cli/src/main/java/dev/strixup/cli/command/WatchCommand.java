package dev.strixup.cli.command;

import dev.strixup.api.Problem;
import dev.strixup.cli.view.Terminal;
import dev.strixup.cli.view.WatchView;
import dev.strixup.cli.workspace.CommandContext;
import dev.strixup.cli.workspace.OwnReboot;
import dev.strixup.cli.workspace.WatchLook;
import dev.strixup.runtime.BadInput;
import dev.strixup.runtime.CannotContinue;
import dev.strixup.runtime.Home;
import dev.strixup.runtime.cluster.Cluster;
import dev.strixup.runtime.cluster.ClusterFile;
import dev.strixup.runtime.cluster.StoredCluster;
import dev.strixup.runtime.daemon.BootUnit;
import dev.strixup.runtime.record.ClusterFolder;
import dev.strixup.runtime.record.RecordView;
import dev.strixup.runtime.watch.WatchSpec;
import dev.strixup.runtime.watch.Webhook;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    description = {
      "Check the cluster on a schedule, and alert you if it fails.",
      "Without options, show the status of the watch."
    },
    footer =
        "%nExamples:%n  strixup watch --every 10m --webhook https://ntfy.sh/TOPIC%n"
            + "  strixup watch --every 10m --webhook file:~/.config/webhook --mend%n"
            + "  strixup watch --every 10m --heartbeat file:~/.config/heartbeat%n"
            + "  strixup watch --off")
final class WatchCommand extends FileCommand {
  private static final String ENDS_AT_REBOOT = "warning: the watch ends when this machine reboots";

  @Option(
      names = "--every",
      paramLabel = "DURATION",
      description = "The interval between checks, such as 20s, 10m or 1h.")
  @Nullable String every;

  @Option(
      names = "--webhook",
      paramLabel = "URL",
      description =
          "Post an alert to this URL when the cluster fails or recovers. file:PATH or"
              + " env:NAME reads the URL from a file or variable.")
  @Nullable String webhook;

  @Option(
      names = "--heartbeat",
      paramLabel = "URL",
      description =
          "Send a GET to this URL after each check, so that an outside service notices if"
              + " the checks stop. Also accepts file:PATH or env:NAME.")
  @Nullable String heartbeat;

  @Option(
      names = "--mend",
      description =
          "Repair a failing cluster by applying the last good state. Reboots at most once an hour.")
  boolean mend;

  @Option(names = "--off", description = "Stop watching.")
  boolean off;

  @Override
  int run(CommandContext context, Terminal terminal) {
    Optional<WatchSpec> spec = spec(context.home());
    ClusterFile file = context.read(path);
    Home home = context.home();
    WatchLook look = new WatchLook(context);
    boolean known = spec.isEmpty() && WatchSpec.read(home, file.name()).isPresent();
    Optional<RecordView> record =
        known ? Optional.empty() : Optional.of(read(context, file, spec.isPresent()));
    String name = record.flatMap(view -> WatchSpec.nameOf(home, view.record())).orElse(file.name());
    if (spec.isPresent()) {
      prepare(context, file, record.orElseThrow(), name);
      spec.get().save(home, name);
      context.tell(runs -> runs.watch(name).set(Duration.ofSeconds(spec.get().everySeconds())));
    } else if (off && context.hasEngine()) {
      WatchSpec.withdraw(home, name);
      context.tell(runs -> runs.watch(name).remove());
    }
    WatchView view = (spec.isPresent() || off ? new WatchLook(context) : look).view(name);
    terminal.lines(
        spec.isPresent()
            ? List.of(
                view.headline(), "The first check has begun; strixup watch shows what it finds.")
            : view.text());
    if (spec.isPresent()) {
      startAtBoot(home, terminal);
    } else if (view.spec().isPresent() && !new BootUnit(home).installed()) {
      terminal.note(ENDS_AT_REBOOT + ", unless you run strixup engine enable.");
    }
    terminal.object(view.json());
    return 0;
  }

  private Optional<WatchSpec> spec(Home home) {
    boolean detailed = webhook != null || heartbeat != null || mend;
    if (off && (every != null || detailed)) {
      throw new BadInput("--off takes no other option", "Give either --off or --every.");
    }
    if (every == null) {
      if (detailed) {
        throw new BadInput("A watch needs --every", "Add it, as in --every 10m.");
      }
      return Optional.empty();
    }
    return Optional.of(
        new WatchSpec(
            Durations.of("--every", every).toSeconds(),
            webhook == null ? Webhook.NONE : Webhook.of(webhook, home),
            heartbeat == null ? Webhook.NONE : Webhook.forHeartbeats(heartbeat, home),
            mend,
            System.currentTimeMillis()));
  }

  /**
   * Reads the record. When setting up a watch, it starts the engine first, because the outcome of a
   * last run made by strixup 0.1.0 is only known while the engine is running.
   */
  private static RecordView read(CommandContext context, ClusterFile file, boolean toWatch) {
    if (toWatch) {
      context.startEngine();
    }
    return context.lookup().logInAndRead(context.accessDespiteSettings(file));
  }

  /**
   * Saves the nodes' details and checks the credentials, because the checks run with nobody logged
   * in.
   */
  private void prepare(CommandContext context, ClusterFile file, RecordView view, String name) {
    Cluster good =
        view.requireOwn()
            .states()
            .lastGood()
            .orElseThrow(
                () ->
                    context
                        .lookup()
                        .nothingKnown(
                            view,
                            file.name() + " has no proven state to watch",
                            "Bring it up first: strixup apply " + path));
    view.known().save(new ClusterFolder(context.home(), name));
    ClusterFile.Checked checked = new StoredCluster(good).checked(context.modules());
    OwnReboot.requireLastingCredentials(context.home(), checked);
  }

  /** A watch that lasts until the next reboot is better than none, so a failure only warns. */
  private static void startAtBoot(Home home, Terminal terminal) {
    BootUnit unit = new BootUnit(home);
    if (unit.installed()) {
      return;
    }
    try {
      unit.install();
      terminal.tell("The engine is set to start at boot (undo that with strixup engine disable).");
    } catch (CannotContinue cannot) {
      Problem why = cannot.problems().get(0);
      terminal.note("%s. %s. %s".formatted(ENDS_AT_REBOOT, why.problem(), why.remedy()));
    } catch (BadInput cannot) {
      terminal.note(
          "%s. %s. %s".formatted(ENDS_AT_REBOOT, cannot.getMessage(), cannot.suggestion()));
    }
  }
}
