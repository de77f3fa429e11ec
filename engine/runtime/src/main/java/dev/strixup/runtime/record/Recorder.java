package dev.strixup.runtime.record;

import static java.util.Objects.requireNonNull;

import dev.strixup.api.ConnectionLost;
import dev.strixup.runtime.Home;
import dev.strixup.runtime.Parallel;
import dev.strixup.runtime.cluster.Versions;
import dev.strixup.runtime.nodes.ClusterAccess;
import dev.strixup.runtime.state.Intent;
import dev.strixup.runtime.state.OneOff;
import dev.strixup.workflows.Status;
import dev.strixup.workflows.StoredProblem;
import dev.strixup.workflows.trial.TrialStatus;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/** Writes a cluster's record at fixed points of a run. Nothing else writes the record. */
public final class Recorder {
  private Recorder() {}

  /**
   * Takes the lease, and records that the run is changing the cluster. Safe to repeat.
   *
   * @throws ConnectionLost if another run has the lease, or a node is unreachable
   */
  public static void begin(Home home, ClusterAccess access) {
    if (access.manifest().intent() == null) {
      requireNoRecord(access);
      return;
    }
    new RecordWriter(home, access, Copies.FULLY).begin();
  }

  /** Only reads. Throws {@link Superseded} if another run has changed the cluster. */
  public static void requireCurrent(Home home, ClusterAccess access) {
    if (access.manifest().intent() != null) {
      var unused = new RecordWriter(home, access, Copies.BRIEFLY);
    }
  }

  /** Performs work outside a workflow, holding the lease and writing the record as a run does. */
  public static void around(Home home, ClusterAccess access, Consumer<String> say, Runnable work) {
    for (boolean first = true; ; first = false) {
      try {
        begin(home, access);
        break;
      } catch (ConnectionLost busy) {
        if (first) {
          say.accept(busy.getMessage() + ". Waiting.");
        }
        Parallel.sleep(Duration.ofSeconds(1));
      }
    }
    Status.State end = Status.State.CANCELLED;
    try {
      work.run();
      end = Status.State.DONE;
    } finally {
      finish(home, access, endedNow(access, end), Versions.NONE);
    }
  }

  private static TrialStatus endedNow(ClusterAccess access, Status.State state) {
    long start = requireNonNull(access.manifest().intent()).line().startedAt();
    return TrialStatus.of(Status.unknown(start).ended(state, System.currentTimeMillis()));
  }

  /** Records success ahead of a change that leaves no node to write to. */
  public static void finishEarly(Home home, ClusterAccess access) {
    if (finishedEarly(home, access)) {
      return;
    }
    begin(home, access);
    Intent intent = access.manifest().intent();
    if (intent != null) {
      new RecordWriter(home, access, Copies.FULLY)
          .write(intent.done(), endedNow(access, Status.State.DONE));
    }
  }

  private static boolean finishedEarly(Home home, ClusterAccess access) {
    return access.cluster().steps().stream().anyMatch(it -> it.id().equals(OneOff.POWER_OFF.id()))
        && new ClusterFolder(home, access.cluster().name())
            .cached()
            .flatMap(record -> record.run(access.manifest().run()))
            .filter(line -> line.state() == Status.State.DONE)
            .isPresent();
  }

  /**
   * Records how the run has ended or parked, and releases the lease. An unreachable node is updated
   * by the next run.
   *
   * @param access access for the manifest that the run brought up last
   * @param refuted the versions that are to be skipped from now on
   * @return warnings
   */
  public static List<StoredProblem> finish(
      Home home, ClusterAccess access, TrialStatus status, Versions refuted) {
    if (status.succeeded() && finishedEarly(home, access)) {
      return List.of();
    }
    return new RecordWriter(home, access, Copies.BRIEFLY).finish(status, refuted);
  }

  private static void requireNoRecord(ClusterAccess access) {
    Copies.of(access, access.cluster().nodes(), Copies.BRIEFLY)
        .records(Optional.empty())
        .values()
        .stream()
        .findFirst()
        .ifPresent(
            found -> {
              throw new Superseded(Optional.of(found));
            });
  }
}
