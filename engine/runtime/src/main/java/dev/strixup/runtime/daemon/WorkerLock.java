package dev.strixup.runtime.daemon;

import static java.util.stream.Collectors.joining;

import dev.strixup.runtime.CannotContinue;
import dev.strixup.runtime.Checksum;
import dev.strixup.runtime.Home;
import dev.strixup.runtime.Json;
import dev.strixup.runtime.Parallel;
import dev.strixup.runtime.PrivateFiles;
import dev.strixup.runtime.trust.Signatures;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * The lock that a state folder's worker holds while it runs, and the card file that describes the
 * worker.
 */
public final class WorkerLock {
  /**
   * A worker that is ready.
   *
   * @param service its address, namespace and task queue
   * @param build distinguishes the worker's installation from a later one
   */
  record Card(long pid, String service, String build) {}

  private final Home home;
  private final String build;

  @SuppressWarnings("UnusedVariable") // The lock lasts for as long as its channel is reachable.
  private final FileChannel held;

  private WorkerLock(Home home, FileChannel held) {
    this.home = home;
    this.held = held;
    build = build(home);
  }

  public static WorkerLock acquire(Home home) {
    try {
      FileChannel channel = open(home);
      // A command that only checks for a running worker holds the lock briefly.
      for (int round = 0; channel.tryLock() == null; round++) {
        if (round == 40) {
          throw new CannotContinue(
              "A worker is already running for " + home, "", "End it with strixup engine stop.");
        }
        Parallel.sleep(Duration.ofMillis(50));
      }
      withdraw(home);
      return new WorkerLock(home, channel);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Writes the card that marks the worker as ready, unless a valid card already exists. */
  public void announce(String serving) {
    if (card(home).isEmpty()) {
      Card card = new Card(ProcessHandle.current().pid(), serving, build);
      PrivateFiles.write(home.engine("worker.json"), Json.write(card));
    }
  }

  /**
   * Whether a command in that home, with its installation and variables, would keep this worker.
   */
  public boolean suits(Home other) {
    return other.installation().equals(home.installation())
        && build(other).equals(build)
        && card(home)
            .filter(card -> card.service().equals(serving(other, TemporalService.of(other))))
            .isPresent();
  }

  public static String serving(Home home, TemporalService service) {
    return service + "/" + new Signatures(home.key()).taskQueue();
  }

  /**
   * Whether a worker holds the lock. The worker itself must never call this, because closing any
   * channel to the file would release its lock.
   */
  static boolean held(Home home) {
    try (FileChannel channel = open(home)) {
      return channel.tryLock(0, Long.MAX_VALUE, true) == null;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** The card stays behind when the worker is killed, but not when it is stopped. */
  static Optional<Card> card(Home home) {
    return Json.readFile(home.engine("worker.json"), Card.class).filter(card -> card.pid() > 0);
  }

  static void withdraw(Home home) {
    PrivateFiles.delete(home.engine("worker.json"));
  }

  /**
   * Fingerprints the installed JARs. Uses the change time, because an archive gives every file the
   * same modification time.
   */
  static String build(Home home) {
    return Checksum.of(
        Stream.of("lib", "bundles")
            .flatMap(folder -> PrivateFiles.list(home.installation().resolve(folder)).stream())
            .map(jar -> jar + " " + stamp(jar))
            .collect(joining("\n")));
  }

  private static String stamp(Path jar) {
    try {
      return new TreeMap<>(Files.readAttributes(jar, "unix:size,ctime")).toString();
    } catch (IOException beingReplaced) {
      return "";
    }
  }

  private static FileChannel open(Home home) throws IOException {
    PrivateFiles.folder(home.engine(""));
    return FileChannel.open(
        home.engine("worker.lock"),
        StandardOpenOption.CREATE,
        StandardOpenOption.READ,
        StandardOpenOption.WRITE);
  }
}
