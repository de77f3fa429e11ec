package dev.strixup.runtime.watch;

import dev.strixup.runtime.nodes.LiveState;
import dev.strixup.runtime.runs.RunStarter;
import dev.strixup.runtime.state.Applied;
import dev.strixup.runtime.state.States;
import java.util.List;
import java.util.stream.Stream;

/**
 * A quick check of only the logins and the API, which disturbs no run or benchmark.
 *
 * @param starting whether the server is starting
 */
record Glance(Health health, boolean starting) {
  /** During a change, the server may be that of the last good state or that of the new one. */
  static Glance at(Watched watched, RunStarter starter) {
    States states = watched.now().states();
    List<LiveState> servers =
        Stream.concat(
                states.lastGood().stream(), states.lastApplied().map(Applied::cluster).stream())
            .map(state -> new LiveState(starter.access().to(state), starter.modules()))
            .toList();
    Health health =
        Health.ofLogins(
            servers.get(0).access(),
            () -> servers.stream().anyMatch(server -> server.serving().orElse(true)));
    return new Glance(
        health,
        health.inReach() && health.silent() && servers.stream().anyMatch(LiveState::starting));
  }
}
