package dev.strixup.toolkit;

import dev.strixup.api.Change;
import dev.strixup.api.Command;
import dev.strixup.api.Finding;
import dev.strixup.api.Node;
import dev.strixup.api.Output;
import dev.strixup.api.Problem;
import dev.strixup.api.Removal;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * Long-running work that runs detached on a node, as a transient systemd unit, so that it outlives
 * the connection and the controller. A root command runs under the system's service manager. Any
 * other command runs under the user's, which must have lingering enabled. The job uses the proxy
 * settings of the user's login. The command's timeout does not apply.
 *
 * @param name lower-case words and hyphens, unique on the node
 */
public record Job(String name, Command command) {
  /**
   * A job's phase. A job that was lost in a reboot, or that ran with other inputs, counts as not
   * started. A job that was killed counts as failed.
   */
  public enum Phase {
    NOT_STARTED,
    RUNNING,
    SUCCEEDED,
    FAILED
  }

  /**
   * A snapshot of a job.
   *
   * @param quiet the time since the job exited or, while it runs, since its last output, by the
   *     node's clock
   * @param log the last few kilobytes of both its streams
   */
  public record State(Phase phase, int exitCode, Duration quiet, String log) {
    private static final Duration JUST_NOW = Duration.ofMinutes(5);

    public boolean justSucceeded() {
      return phase == Phase.SUCCEEDED && quiet.compareTo(JUST_NOW) < 0;
    }

    public String lastLine() {
      return log.lines().filter(line -> !line.isBlank()).reduce("", (a, b) -> b).strip();
    }

    public String tail() {
      return new Output(exitCode, log, "").tail();
    }
  }

  public Job {
    if (!name.matches("[a-z][a-z0-9-]*")) {
      throw new IllegalArgumentException("A job's name is lower-case words and hyphens: " + name);
    }
  }

  public State state(Node node) {
    String[] parts = node.read(control("state")).split("\n", 2);
    String[] fields = parts[0].split(" ");
    return new State(
        Phase.valueOf(fields[0]),
        Integer.parseInt(fields[1]),
        Duration.ofSeconds(Long.parseLong(fields[2])),
        Causes.withoutPasswords(parts[1]));
  }

  /** Starts the job from the beginning, unless a job with the same name is running. */
  public Change start(String summary) {
    return Change.of(
        summary,
        shell -> {
          Command work = LoginEnvironment.of(shell).withProxy(command);
          shell.run(
              control("start")
                  .with(Command.resource(Job.class, "job-runner.sh"))
                  .with(work.executable())
                  .withInput(work.input()));
        });
  }

  /** Stops the job if it runs, and deletes its records. */
  public Command discard() {
    return control("discard");
  }

  /** Whether the job of this name was started with a different command, such as before an edit. */
  public boolean hasOtherInputs(Node node) {
    return read(node, "inputs")
        .filter(inputs -> !inputs.equals(Digest.ofInputs(command.executable())))
        .isPresent();
  }

  /** Whether the last job of this name, whatever its command, was started and did not succeed. */
  public boolean isUnfinished(Node node) {
    return read(node, "inputs").isPresent() && !read(node, "exit").equals(Optional.of("0"));
  }

  /** For {@code down}: stops the job if it runs, and in a purge deletes its records too. */
  public Removal removal(Node node, Removal.Depth depth) {
    boolean due =
        state(node).phase() == Phase.RUNNING
            || (depth == Removal.Depth.PURGE
                && node.probe(Command.of("test", "-e", folder())).ok());
    return Removal.of(due ? List.of(Change.of("Discard the job " + name, discard())) : List.of());
  }

  /**
   * Drives a job in the usual way: waits while it runs, then checks its result on the node, and
   * starts the job if the result is missing.
   *
   * @param result inspects the node, and returns empty while the job's result is missing
   */
  public Finding pursue(Node node, String summary, Supplier<Optional<Finding>> result) {
    return pursue(
        node,
        summary,
        result,
        state ->
            Finding.waiting(
                state.lastLine().isEmpty() ? summary : summary + ": " + state.lastLine()),
        state ->
            new Problem(
                summary + ": the job failed with exit code " + state.exitCode(),
                "$ " + command + "\n" + state.tail(),
                Causes.remedy(state.tail())));
  }

  /**
   * Drives a job in the usual way, with the step's own messages for a running job and a failed one.
   * A job that succeeded some time ago is not reported as a cause, because its result must have
   * been removed later.
   */
  public Finding pursue(
      Node node,
      String summary,
      Supplier<Optional<Finding>> result,
      Function<State, Finding> running,
      Function<State, Problem> failed) {
    // Read the job's state before its result. Otherwise the job could finish between the two reads,
    // and appear to have produced nothing.
    State state = state(node);
    if (state.phase() == Phase.RUNNING) {
      return running.apply(state);
    }
    return result
        .get()
        .orElseGet(
            () -> {
              Finding.Drift drift = Finding.drift(start(summary));
              if (state.phase() == Phase.FAILED) {
                return drift.because(failed.apply(state));
              }
              return state.justSucceeded() ? drift.because(withoutResult(summary, state)) : drift;
            });
  }

  private Problem withoutResult(String summary, State state) {
    return new Problem(
        summary + ": the job ended without an error, but its result is not there",
        "$ " + command + "\n" + state.tail(),
        "`strixup apply` runs the job again. If it ends in the same way, look for the cause in its"
            + " output.");
  }

  private Optional<String> read(Node node, String file) {
    return (command.root() ? NodeFiles.ROOT : NodeFiles.USER)
        .read(node, folder() + "/" + file)
        .map(String::strip);
  }

  private String folder() {
    return (command.root() ? "/var/lib" : ".local/state") + "/strixup/jobs/" + name;
  }

  private Command control(String verb) {
    Command control =
        Command.script(Job.class, "job.sh", verb, name, Digest.ofInputs(command.executable()));
    return command.root() ? control.asRoot() : control;
  }
}
