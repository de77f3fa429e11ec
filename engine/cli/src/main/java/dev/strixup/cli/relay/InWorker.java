package dev.strixup.cli.relay;

import dev.strixup.cli.view.ExitCode;
import dev.strixup.cli.view.Terminal;
import dev.strixup.runtime.Home;
import dev.strixup.runtime.Parallel;
import dev.strixup.runtime.bundles.Bundles;
import dev.strixup.runtime.daemon.Daemon;
import dev.strixup.runtime.nodes.ClusterAccess;
import dev.strixup.runtime.runs.Runs;
import dev.strixup.runtime.worker.RunningWorker;
import io.grpc.StatusRuntimeException;
import io.temporal.failure.TemporalException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.TimeZone;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/**
 * Runs a command inside the worker. On any problem with the engine, it hands the command back to
 * the user's process.
 */
public record InWorker(Home home, RunningWorker worker, Path folder, CallingProcess caller)
    implements CommandProcess {

  /**
   * Variables that must be the same for the caller and the worker, because Java and Temporal's
   * client read them once, from the worker's environment.
   */
  private static final List<String> SAME = List.of("HOME", "TZ", "STRIXUP_KEY_FILE");

  /**
   * Thrown to end a command whose caller has disconnected, or which has been handed back to the
   * caller.
   */
  public static final class Abandoned extends RuntimeException {}

  /** Runs a command line, and returns its exit code. */
  public interface Commands {
    int run(Home home, CommandProcess process, Terminal terminal, String... arguments);
  }

  public static int run(
      Home workers,
      RunningWorker worker,
      Request request,
      CallingProcess caller,
      Commands commands) {
    Home home =
        new Home(
            workers.state(),
            workers.cache(),
            request.installation(),
            request.environment(),
            workers.connectionFactory());
    if (!SAME.stream().allMatch(name -> home.variable(name).equals(workers.variable(name)))
        || !worker.lock().suits(home)
        || Files.notExists(home.bundles())) {
      caller.dismiss();
      return ExitCode.FAILED;
    }
    // A laptop may have changed its time zone since the worker started.
    System.clearProperty("user.timezone");
    TimeZone.setDefault(null);
    InWorker process = new InWorker(home, worker, request.folder(), caller);
    Terminal terminal =
        new Terminal(
            caller.in(),
            caller.out(),
            caller.err(),
            request.screen(),
            () -> {
              throw process.giveBack();
            });
    return commands.run(home, process, terminal, request.arguments().toArray(String[]::new));
  }

  @Override
  public Bundles bundles() {
    return worker.bundles();
  }

  @Override
  public void wakeEngine() {
    if (!new Daemon(home, unsaid -> {}).serverRunning()) {
      throw giveBack();
    }
  }

  /** Checks only the server. If the worker tested its own lock, it would release it. */
  @Override
  public boolean engineRunning(Daemon engine) {
    return engine.serverRunning();
  }

  @Override
  public <T> T ask(Function<Runs, T> request) {
    if (!caller.present()) {
      throw new Abandoned();
    }
    CompletableFuture<T> answer = Parallel.start(() -> request.apply(worker.runs()));
    while (!Parallel.ends(answer, Duration.ofMillis(500))) {
      wakeEngine();
    }
    try {
      return Parallel.join(answer);
    } catch (TemporalException | StatusRuntimeException e) {
      throw giveBack();
    }
  }

  @Override
  public void requireOwnProcess() {
    throw giveBack();
  }

  @Override
  public void takeOver(ClusterAccess access) {
    worker.calls().logins().lend(access);
  }

  @Override
  public void passOn(ClusterAccess access) {
    worker.calls().logins().adopt(access);
  }

  @Override
  public void mark(Bookmark bookmark) {
    caller.mark(bookmark);
  }

  @Override
  public void agreed(String digest) {
    caller.agreed(digest);
  }

  private Abandoned giveBack() {
    caller.dismiss();
    return new Abandoned();
  }
}
