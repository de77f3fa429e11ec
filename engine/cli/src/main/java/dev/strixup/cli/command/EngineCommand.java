package dev.strixup.cli.command;

import dev.strixup.cli.view.Terminal;
import dev.strixup.cli.view.WatchView;
import dev.strixup.cli.workspace.CommandContext;
import dev.strixup.runtime.daemon.BootUnit;
import dev.strixup.runtime.daemon.Daemon;
import dev.strixup.runtime.daemon.Isolation;
import dev.strixup.runtime.daemon.TemporalService;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;

@Command(
    description = "Manage the engine: the local Temporal server and worker.",
    footer = "%nExample:%n  strixup engine status",
    subcommands = {
      EngineCommand.Start.class,
      EngineCommand.Stop.class,
      EngineCommand.Show.class,
      EngineCommand.Enable.class,
      EngineCommand.Disable.class
    })
final class EngineCommand extends Subcommand {
  /** The JSON of every engine command. What is not known, or not running, is null. */
  record Report(
      @Nullable String address,
      @Nullable String namespace,
      @Nullable String ui,
      @Nullable Long serverPid,
      @Nullable Long workerPid,
      @Nullable Boolean ownerOnly,
      boolean enabled) {}

  @Command(
      name = "start",
      description = "Start the server and the worker, if they are not running.",
      footer = "%nExample:%n  strixup engine start")
  static final class Start extends LeafCommand {
    @Override
    int run(CommandContext context, Terminal terminal) {
      context.startEngine();
      return report(context);
    }
  }

  @Command(
      name = "stop",
      description =
          "Stop the server and the worker. Runs and watches pause; the nodes keep serving.",
      footer = "%nExample:%n  strixup engine stop")
  static final class Stop extends LeafCommand {
    @Override
    int run(CommandContext context, Terminal terminal) {
      context.engine().stop();
      WatchView.warnOfEnd(context.home(), terminal, "now; strixup engine start resumes it");
      return report(context);
    }
  }

  @Command(
      name = "status",
      description = "Show the engine's addresses and processes.",
      footer = "%nExample:%n  strixup engine status --json")
  static final class Show extends LeafCommand {
    @Override
    int run(CommandContext context, Terminal terminal) {
      if (!context.engine().ownerOnly().orElse(true)) {
        terminal.note(Isolation.warning());
      }
      return report(context);
    }
  }

  @Command(
      name = "enable",
      description = "Start the engine at boot, as a systemd user unit.",
      footer = "%nExample:%n  strixup engine enable")
  static final class Enable extends LeafCommand {
    @Override
    int run(CommandContext context, Terminal terminal) {
      new BootUnit(context.home()).install();
      context.startEngine();
      return report(context);
    }
  }

  @Command(
      name = "disable",
      description = "Do not start the engine at boot.",
      footer = "%nExample:%n  strixup engine disable")
  static final class Disable extends LeafCommand {
    @Override
    int run(CommandContext context, Terminal terminal) {
      new BootUnit(context.home()).remove();
      WatchView.warnOfEnd(context.home(), terminal, "when this machine reboots");
      return report(context);
    }
  }

  private static int report(CommandContext context) {
    Daemon engine = context.engine();
    Optional<TemporalService> service = engine.service();
    boolean enabled = new BootUnit(context.home()).installed();
    boolean external = service.flatMap(TemporalService::external).isPresent();
    Function<Optional<Long>, String> process =
        pid -> pid.map(id -> "running, process " + id).orElse("not running");
    Terminal terminal = context.terminal();
    terminal.line(
        "server   " + (external ? "named by TEMPORAL_ADDRESS" : process.apply(engine.serverPid())));
    terminal.line("worker   " + process.apply(engine.workerPid()));
    service.ifPresent(
        known -> terminal.line("address  " + known.address() + ", namespace " + known.namespace()));
    Optional<String> ui = service.map(TemporalService::ui).filter(address -> !address.isEmpty());
    ui.ifPresent(address -> terminal.line("ui       " + address));
    Optional<Boolean> ownerOnly = engine.ownerOnly();
    ownerOnly.ifPresent(
        only -> terminal.line("open to  " + (only ? "you alone" : "all local users")));
    terminal.line("at boot  " + (enabled ? "started" : "not started"));
    terminal.line("state    " + context.home().state());
    terminal.object(
        new Report(
            service.map(TemporalService::address).orElse(null),
            service.map(TemporalService::namespace).orElse(null),
            ui.orElse(null),
            engine.serverPid().orElse(null),
            engine.workerPid().orElse(null),
            ownerOnly.orElse(null),
            enabled));
    return 0;
  }
}
