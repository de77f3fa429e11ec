package dev.strixup.runtime.runs;

import static java.util.Objects.requireNonNullElse;

import dev.strixup.runtime.state.RunKind;
import dev.strixup.runtime.state.RunLine;
import dev.strixup.workflows.Awaited;
import dev.strixup.workflows.Status;
import dev.strixup.workflows.trial.TrialStatus;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A snapshot of one of a cluster's runs.
 *
 * @param runId the id of its last execution; empty if this controller's engine does not have it
 * @param progress the run's status, combined with that of the running bring-up
 * @param awaited what its calls in flight are waiting for
 */
public record Run(
    String cluster, RunLine line, String runId, TrialStatus progress, List<Awaited> awaited) {

  /** Builds a snapshot from a recorded line. {@code leased} is whether any run has the lease. */
  static Run recorded(String cluster, RunLine line, @Nullable TrialStatus end, boolean leased) {
    RunLine shown =
        line.state() == Status.State.RUNNING && !leased
            ? line.at(
                Status.State.CANCELLED,
                line.startedAt(),
                true,
                false,
                "The computer that started it has stopped working on it")
            : line;
    Status bare =
        Status.unknown(line.startedAt())
            .ended(shown.state(), Math.max(line.startedAt(), shown.endedAt()));
    TrialStatus progress =
        requireNonNullElse(
            end, new TrialStatus(bare, "", "", List.of(), false, false, line.restored(), null));
    return new Run(cluster, shown, "", progress, List.of());
  }

  public String id() {
    return line.id();
  }

  public RunKind kind() {
    return line.kind();
  }

  public Status status() {
    return progress.own();
  }

  /** Whether this controller's engine has the run, and so can follow, resume or cancel it. */
  public boolean here() {
    return !runId.isEmpty();
  }

  /** Why it ended, if it failed and restored nothing. */
  public Optional<String> failure() {
    return Optional.of(line.why()).filter(why -> line.failed() && !restored());
  }

  /** Whether the run's change was abandoned and the last good state restored. */
  public boolean restored() {
    return progress.restored();
  }

  /** Whether it has been cancelled, and is open only to stop or to restore the last good state. */
  public boolean retreating() {
    return open() && progress.cancelled();
  }

  public boolean succeeded() {
    return progress.succeeded() && !line.failed();
  }

  public boolean open() {
    return status().state().open();
  }

  /** Returns the run as a command sees it after a later command has replaced its cluster file. */
  public Run superseded() {
    Status ended = status().ended(Status.State.SUPERSEDED, System.currentTimeMillis());
    return new Run(cluster, line, runId, TrialStatus.of(ended), List.of());
  }
}
