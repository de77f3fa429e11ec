package dev.strixup.runtime.worker;

import dev.strixup.api.Problem;
import dev.strixup.runtime.Checksum;
import dev.strixup.runtime.Home;
import dev.strixup.runtime.PrivateFiles;
import java.nio.file.Path;
import java.util.Optional;
import java.util.Set;

/** Counts how often the worker has crashed during each call, so that no call is retried forever. */
final class Crashes {
  private static final int MOST = 3;

  /**
   * Exit statuses that are not crashes. A worker ended by HUP, INT, KILL or TERM does not point to
   * a faulty call.
   */
  private static final Set<String> ENDED = Set.of("", "0", "129", "130", "137", "143");

  private final Home home;
  private final Path counts;
  private final boolean lastWorkerCrashed;

  Crashes(Home home) {
    this.home = home;
    counts = home.engine("crashes");
    Path status = Path.of(home.log("worker-console") + ".status");
    lastWorkerCrashed = !ENDED.contains(PrivateFiles.read(status).orElse("").strip());
    PrivateFiles.delete(status);
    if (!lastWorkerCrashed) {
      PrivateFiles.delete(counts);
    }
  }

  /** Whether the call was running when the last worker crashed. Only such a call is retried. */
  boolean struck(int attempt) {
    return lastWorkerCrashed && attempt > 1;
  }

  /** Counts this attempt, and returns a problem if the call should not be tried again. */
  Optional<Problem> tooMany(String call, int attempt) {
    if (!struck(attempt)) {
      return Optional.empty();
    }
    Path file = counts.resolve(Checksum.of(call));
    String strokes = PrivateFiles.read(file).orElse("") + "|";
    PrivateFiles.write(file, strokes);
    return strokes.length() < MOST
        ? Optional.empty()
        : Optional.of(
            new Problem(
                "The worker crashed " + MOST + " times during this call",
                "",
                "See "
                    + home.log("worker-console")
                    + ". If the step's bundle is at fault, install a fixed one; then resume."));
  }
}
