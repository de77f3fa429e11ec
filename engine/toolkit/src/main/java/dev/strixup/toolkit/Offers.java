package dev.strixup.toolkit;

import dev.strixup.api.Command;
import dev.strixup.api.Node;
import dev.strixup.api.Output;
import dev.strixup.api.Problem;
import dev.strixup.api.StepFailure;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * The packages that a full upgrade of a node would install, without held and pinned packages.
 *
 * @param versions the new versions, by package
 * @param warnings warnings about repositories that did not answer
 */
public record Offers(Map<String, String> versions, List<Problem> warnings) {
  /** Queries the repositories, and installs nothing. */
  public static Offers of(Node node, Packages packages) {
    LoginEnvironment login = LoginEnvironment.of(node);
    Command ask =
        Command.script(Offers.class, "offers.sh", packages.tool())
            .asRoot()
            .withTimeout(Duration.ofMinutes(10));
    Output answer = node.probe(login.withProxy(ask));
    if (!answer.ok()) {
      throw new StepFailure(
          Causes.problem(
              answer.exitCode() == Packages.NO_ANSWER
                  ? "No package repository answers, so strixup cannot check for updates"
                  : packages.tool() + " cannot tell what is newer",
              answer.tail() + "\n" + login.route()));
    }
    Map<String, String> versions = new TreeMap<>();
    answer
        .stdout()
        .lines()
        .map(line -> line.split(" ", -1))
        .filter(words -> words.length == 2)
        .forEach(words -> versions.put(words[0], words[1]));
    return new Offers(
        versions,
        answer.stderr().contains("Failed to ")
            ? List.of(
                Causes.problem(
                    "A package repository did not answer, and may have something newer",
                    answer.stderr()))
            : List.of());
  }
}
