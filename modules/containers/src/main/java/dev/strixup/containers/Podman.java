package dev.strixup.containers;

import com.grack.nanojson.JsonObject;
import dev.strixup.api.Command;
import dev.strixup.api.Node;
import dev.strixup.api.Output;
import dev.strixup.api.Problem;
import dev.strixup.toolkit.Json;
import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The result of starting an empty container on a node, and why podman failed if it did. */
public record Podman(Node node, Output attempt) {
  private static final int TIMED_OUT = 124;
  private static final long FULL_KIB = 4096;
  private static final long FEW_INODES = 100;
  private static final Pattern DISK = Pattern.compile("(?m)^ *(\\d+) +(\\d+) +(\\d+) +(/.*)$");

  /** The image may be blank if it is not known yet. A node without podman does not fail. */
  public static Podman tryToStart(Node node, String image) {
    return new Podman(node, node.probe(Command.script(Podman.class, "store.sh", image)));
  }

  /** The folder where a working podman keeps its images. */
  public static String store(Node node) {
    return node.read(Command.of("podman", "info", "--format={{.Store.GraphRoot}}")).strip();
  }

  /** The folder where the image would go; empty if the node has the image. */
  public Optional<String> storeThatLacksImage() {
    return attempt.stdout().lines().filter(line -> line.startsWith("/")).findFirst();
  }

  public boolean timedOut() {
    return attempt.exitCode() == TIMED_OUT;
  }

  /**
   * Returns the reason why no container can start until the user acts. Ignores faults that later
   * steps fix.
   */
  public Optional<Problem> problem() {
    if (attempt.ok() || (fullDisk().isEmpty() && isFixedByApply())) {
      return Optional.empty();
    }
    return knownProblem().or(() -> Optional.of(unknownProblem()));
  }

  /** Like {@link #problem()}, but only if the cause is known. */
  Optional<Problem> knownProblem() {
    if (attempt.ok()) {
      return Optional.empty();
    }
    return fullDisk()
        .or(
            () ->
                cause()
                    .filter(cause -> !isFixedByApply())
                    .map(cause -> problem(fill(cause, "problem"), fill(cause, "remedy"))));
  }

  private Problem unknownProblem() {
    return timedOut()
        ? problem(
            "it does not answer",
            "Another podman command may hold its lock. `pgrep -a podman` on the node lists them.")
        : problem(
            "the cause is not known",
            "Fix what podman names. `podman info` on the node usually fails in the same way.");
  }

  /** Checks the disk itself, because podman has many different errors for a full disk. */
  private Optional<Problem> fullDisk() {
    return DISK.matcher(attempt.stdout())
        .results()
        .flatMap(disk -> full(disk).stream())
        .findFirst();
  }

  private Optional<Problem> full(MatchResult disk) {
    String name = "the disk mounted at " + disk.group(4);
    if (Long.parseLong(disk.group(1)) < FULL_KIB) {
      return Optional.of(problem(name + " is full", "Free some space on it, then try again."));
    }
    // Btrfs has no fixed number of inodes, and reports none.
    if (!disk.group(2).equals("0") && Double.parseDouble(disk.group(3)) < FEW_INODES) {
      Command count = Command.of("du", "--inodes", "--max-depth=2", "-x", disk.group(4)).asRoot();
      return Optional.of(
          problem(
              name + " has no free inodes",
              "Delete files on it, then try again. This shows where they are:\n" + count));
    }
    return Optional.empty();
  }

  private boolean isFixedByApply() {
    return cause().filter(cause -> cause.getBoolean("fixedByApply", false)).isPresent();
  }

  private Optional<JsonObject> cause() {
    JsonObject known = Json.object(Command.resource(Podman.class, "podman.json")).orElseThrow();
    return Json.list(known, "causes", JsonObject.class).stream()
        .filter(cause -> matcher(cause).find())
        .findFirst();
  }

  /** In a cause's text, $1 and so on stand for the groups of its pattern. */
  private String fill(JsonObject cause, String field) {
    MatchResult match = matcher(cause).results().findFirst().orElseThrow();
    return Pattern.compile("\\$(\\d)")
        .matcher(cause.getString(field))
        .replaceAll(
            group -> Matcher.quoteReplacement(match.group(Integer.parseInt(group.group(1)))));
  }

  private Matcher matcher(JsonObject cause) {
    return Pattern.compile(cause.getString("pattern")).matcher(attempt.stderr());
  }

  private Problem problem(String why, String remedy) {
    return new Problem(
        "podman cannot start a container on " + node.name() + ": " + why,
        new Output(attempt.exitCode(), "", attempt.stderr()).tail(),
        remedy);
  }
}
