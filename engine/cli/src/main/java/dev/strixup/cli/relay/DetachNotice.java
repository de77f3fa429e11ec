package dev.strixup.cli.relay;

import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * A shutdown hook for Ctrl-C. If the command was following a run, it tells the user that the run
 * continues.
 */
public final class DetachNotice extends Thread {
  private final Consumer<String> say;
  private volatile Supplier<Optional<Bookmark>> following;

  public DetachNotice(Consumer<String> say, Supplier<Optional<Bookmark>> following) {
    super("detach-notice");
    this.say = say;
    this.following = following;
  }

  public void watch(Supplier<Optional<Bookmark>> other) {
    following = other;
  }

  @Override
  public void run() {
    following
        .get()
        .ifPresent(
            bookmark ->
                say.accept(
                    "\nDetached; the run continues. Follow it again with: strixup "
                        + bookmark.command()
                        + " "
                        + bookmark.file()));
  }
}
