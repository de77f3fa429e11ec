package dev.strixup.runtime.watch;

import dev.strixup.api.Problem;
import dev.strixup.runtime.cluster.Cluster;
import dev.strixup.runtime.nodes.ClusterAccess;
import dev.strixup.runtime.runs.RunPlanner;
import dev.strixup.runtime.runs.RunStarter;
import dev.strixup.runtime.runs.Situation;
import dev.strixup.runtime.state.Manifest;
import io.temporal.client.ActivityCompletionException;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CancellationException;

/** One check of a watched cluster. It only reads. */
public record Check(RunStarter starter, InstantSource clock) {
  private static final Duration PAUSE = Duration.ofSeconds(5);

  /** The limit on the total wait, however often the kind of disruption changes. */
  private static final Duration LONGEST_WAIT = Duration.ofMinutes(10);

  /**
   * What a check has found.
   *
   * @param skipped why it gives no verdict; else empty
   * @param watched the cluster's situation; empty if it could not be read
   */
  public record Result(String skipped, Health health, Optional<Watched> watched) {
    public static Result unmade(Health why) {
      return new Result("", why, Optional.empty());
    }

    /** Nodes that were switched off on purpose raise no alert. */
    public Result after(WatchRecord before) {
      return watched
          .filter(it -> it.stillOff(before))
          .map(it -> skipped(Watched.OFF, it))
          .orElse(this);
    }

    private static Result skipped(String why, Watched watched) {
      return new Result(why, Health.WELL, Optional.of(watched));
    }

    private static Result found(Health health, Watched watched) {
      return new Result("", health, Optional.of(watched));
    }
  }

  /**
   * Checks the cluster. A cause that is not in {@code before} must be seen twice, so that one lost
   * packet raises no alert.
   */
  public Result make(Health before) {
    Result first = attempt(before);
    if (before.covers(first.health())) {
      return first;
    }
    starter.client().sleep(PAUSE);
    return attempt(first.health());
  }

  private Result attempt(Health known) {
    try {
      return look(known);
    } catch (ActivityCompletionException | CancellationException calledOff) {
      throw calledOff;
    } catch (RuntimeException | LinkageError thrown) {
      return Result.unmade(Health.unknown(starter.access(), thrown));
    }
  }

  /** While a run disrupts the cluster, waits to see whether the disruption ends. */
  private Result look(Health known) {
    Instant began = clock.instant();
    Instant since = began;
    Disruption last = Disruption.NONE;
    while (true) {
      Watched watched = new Watched(starter.look());
      if (watched.skip().isPresent()) {
        return Result.skipped(watched.skip().get(), watched);
      }
      Optional<Problem> fault = watched.fault();
      if (fault.isPresent()) {
        return Result.found(Health.unknown(watched.now().cluster(), fault.get()), watched);
      }
      if (!watched.running()) {
        return withoutRun(watched);
      }
      Glance glance = Glance.at(watched, starter);
      Disruption disruption = Disruption.of(watched, glance);
      if (disruption == Disruption.NONE) {
        return Result.skipped(Watched.RUNNING, watched);
      }
      Instant now = clock.instant();
      since = disruption == last ? since : now;
      last = disruption;
      if (known.covers(glance.health())
          || !now.isBefore(since.plus(disruption.patience))
          || !now.isBefore(began.plus(LONGEST_WAIT))) {
        return Result.found(glance.health(), watched);
      }
      starter.client().sleep(PAUSE);
    }
  }

  private Result withoutRun(Watched watched) {
    // The requests of a full check would distort the benchmark's results.
    if (watched.now().measuring() && !Glance.at(watched, starter).health().failing()) {
      return Result.skipped("a benchmark is under way", watched);
    }
    Health health = Health.of(lastGood(watched), starter.modules());
    return new Watched(starter.look()).unmovedSince(watched)
        ? Result.found(health, watched)
        : Result.skipped("a run began meanwhile", watched);
  }

  private ClusterAccess lastGood(Watched watched) {
    Situation now = watched.now();
    Cluster good =
        new RunPlanner(now.view(), starter.access(), starter.modules())
            .replanned(now.states().lastGood().orElseThrow())
            .at(now.states().owed());
    // The last good state's steps do not apply to nodes that have left that state on purpose.
    Manifest checked = Manifest.of(watched.changeIsParked() ? good.with(List.of()) : good);
    return starter.access().to(checked.asRepair());
  }
}
