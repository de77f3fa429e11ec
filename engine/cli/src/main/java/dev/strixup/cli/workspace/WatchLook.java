package dev.strixup.cli.workspace;

import dev.strixup.cli.view.WatchView;
import dev.strixup.cli.view.WatchView.Checks;
import dev.strixup.runtime.runs.WatchSchedule;
import dev.strixup.runtime.watch.WatchRecord;
import dev.strixup.runtime.watch.WatchSpec;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/**
 * The state of the watches when a command began. Create it before anything starts the engine,
 * because a new check would hide the fact that earlier ones were missed.
 */
public final class WatchLook {
  private final CommandContext context;
  private final Map<String, WatchRecord> records = new HashMap<>();
  private final boolean stopped;
  private final Instant began = Instant.now();

  public WatchLook(CommandContext context) {
    this.context = context;
    WatchSpec.names(context.home())
        .forEach(name -> records.put(name, WatchRecord.read(context.home(), name)));
    stopped = !records.isEmpty() && !context.process().engineRunning(context.engine());
  }

  /** Returns the state of the named watch, without starting a stopped server. */
  public WatchView view(String name) {
    Optional<WatchSpec> spec = WatchSpec.read(context.home(), name);
    boolean ask = spec.isPresent() && context.engine().serverRunning();
    Optional<WatchSchedule.State> schedule =
        ask ? context.ask(runs -> runs.watch(name).state()) : Optional.empty();
    Checks checks =
        schedule
            .map(state -> state.paused() ? Checks.PAUSED : Checks.SCHEDULED)
            .orElse(ask ? Checks.LOST : Checks.STOPPED);
    // A running engine may have finished a check since the constructor ran.
    WatchRecord latest = WatchRecord.read(context.home(), name);
    WatchRecord record = stopped ? records.getOrDefault(name, latest) : latest;
    Optional<Instant> checkingSince =
        schedule.filter(any -> !stopped).flatMap(WatchSchedule.State::checkingSince);
    boolean overdue = spec.filter(it -> it.overdue(record, checkingSince, began)).isPresent();
    return new WatchView(name, spec, record, checks, stopped, overdue);
  }
}
