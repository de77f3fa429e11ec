package dev.strixup.cli;

import dev.strixup.cli.socket.Bookmark;
import dev.strixup.cli.view.Terminal;
import dev.strixup.runtime.Home;
import dev.strixup.runtime.bundles.Bundles;
import dev.strixup.runtime.engine.Engine;
import dev.strixup.runtime.engine.Runs;
import dev.strixup.runtime.steps.Site;
import java.nio.file.Path;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A command that loads all that it needs, and restarts the engine when that dies. */
final class OwnProcess implements Venue {
  private final Home home;
  private final Terminal terminal;
  private final EngineLine line;
  private final Optional<Bookmark> cutOffAt;
  private volatile Optional<Bookmark> bookmark;
  private @Nullable Bundles bundles;

  OwnProcess(Home home, Terminal terminal, Optional<Bookmark> cutOffAt) {
    this.home = home;
    this.terminal = terminal;
    this.cutOffAt = cutOffAt;
    bookmark = cutOffAt;
    line = new EngineLine(new Engine(home, terminal::note), terminal, cutOffAt.isPresent());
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
    line.open();
  }

  @Override
  public <T> T ask(Function<Runs, T> request) {
    return line.ask(request);
  }

  @Override
  public void requireOwnProcess() {}

  @Override
  public void passOn(Site site) {}

  @Override
  public void mark(Bookmark reached) {
    if (bookmark.isEmpty()) {
      Runtime.getRuntime().addShutdownHook(new Farewell(terminal::note, () -> bookmark));
    }
    bookmark = Optional.of(reached);
  }

  @Override
  public Optional<Bookmark> cutOffAt() {
    return cutOffAt;
  }

  @Override
  public void close() {
    bookmark = Optional.empty();
    line.close();
    if (bundles != null) {
      bundles.close();
    }
  }
}
