package dev.strixup.cli.relay;

import dev.strixup.cli.view.Terminal;
import dev.strixup.runtime.Home;
import dev.strixup.runtime.bundles.Bundles;
import dev.strixup.runtime.daemon.Daemon;
import dev.strixup.runtime.runs.Runs;
import java.nio.file.Path;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Runs a command in the user's own process. It loads everything that it needs, and restarts the
 * engine if that dies.
 */
public final class InOwnProcess implements CommandProcess {
  private final Home home;
  private final DaemonClient engine;
  private final EarlierAttempt earlier;
  private volatile Optional<Bookmark> bookmark;
  private @Nullable Bundles bundles;

  public InOwnProcess(Home home, Terminal terminal, EarlierAttempt earlier) {
    this.home = home;
    this.earlier = earlier;
    bookmark = earlier.bookmark();
    engine = new DaemonClient(new Daemon(home, terminal::note), terminal, earlier.begun());
  }

  @Override
  public Path folder() {
    return Path.of("");
  }

  @Override
  public Bundles bundles() {
    if (bundles == null) {
      bundles = new Bundles(home);
    }
    return bundles;
  }

  @Override
  public void wakeEngine() {
    engine.open();
  }

  @Override
  public <T> T ask(Function<Runs, T> request) {
    return engine.ask(request);
  }

  @Override
  public void mark(Bookmark reached) {

    bookmark = Optional.of(reached);
  }

  @Override
  public EarlierAttempt earlier() {
    return earlier;
  }

  public Optional<Bookmark> bookmark() {
    return bookmark;
  }

  @Override
  public void close() {
    engine.close();
    if (bundles != null) {
      bundles.close();
    }
  }
}
