package dev.strixup.cli.workspace;

import dev.strixup.cli.view.LiveView;
import dev.strixup.cli.view.Terminal;
import dev.strixup.cli.view.Words;
import dev.strixup.runtime.CannotContinue;
import dev.strixup.runtime.Parallel;
import dev.strixup.runtime.nodes.ClusterAccess;
import dev.strixup.ssh.Refusal;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;

/** Polls the nodes. It does not use the engine, so it adds nothing to any workflow history. */
public final class LiveFollower {
  private static final Duration PAUSE = Duration.ofSeconds(2);
  private static final List<Refusal.Kind> PASSING =
      List.of(Refusal.Kind.STARTING, Refusal.Kind.TURNED_AWAY, Refusal.Kind.SHELL_SILENT);

  private final CommandContext context;
  private final Terminal terminal;
  private final ClusterAccess access;
  private Optional<LiveLook> last = Optional.empty();

  /** Logs in, and fails on any login error that waiting would not fix. */
  public LiveFollower(CommandContext context, ClusterAccess cluster) {
    this.context = context;
    terminal = context.terminal();
    InteractiveLogin login = InteractiveLogin.asUser(cluster, terminal);
    SortedMap<Integer, RuntimeException> failures = login.attempt();
    failures
        .values()
        .removeIf(
            failure -> !(failure instanceof Refusal refusal) || PASSING.contains(refusal.kind()));
    login.require(failures);
    access = context.lasting(cluster);
  }

  /**
   * Redraws the status on a terminal, or prints it repeatedly to a pipe, until the output is
   * closed.
   */
  public void follow() {
    while (!terminal.readerGone()) {
      LiveView view = look();
      String time = Words.clock(System.currentTimeMillis());
      if (terminal.live()) {
        terminal.redraw(view.frame(time, terminal::fitted, terminal.height()));
      } else {
        terminal.lines(view.frame(time, lines -> lines, Integer.MAX_VALUE));
        terminal.line("");
      }
      Parallel.sleep(PAUSE);
    }
  }

  /**
   * Waits until the API answers, and returns the status at that time. While waiting, it shows why
   * the API does not answer.
   */
  public LiveView awaitApi() {
    String said = "";
    for (LiveView view = look(); ; view = look()) {
      if (view.serving()) {
        terminal.redraw(List.of());
        return view;
      }
      if (view.servesNothing()) {
        throw new CannotContinue(
            "None of the modules of " + view.cluster() + " serves a model, so no API will answer",
            "",
            "Add a serving engine to the cluster file, and run strixup apply.");
      }
      String why = view.headline(false) + " Waiting for it.";
      if (terminal.live()) {
        terminal.redraw(terminal.fitted(view.withServices(why)));
      } else if (!why.equals(said)) {
        terminal.note(why);
      }
      said = why;
      Parallel.sleep(PAUSE);
    }
  }

  private LiveView look() {
    last.ifPresent(LiveLook::settle);
    last = Optional.of(new LiveLook(context, access));
    return last.get().view();
  }
}
