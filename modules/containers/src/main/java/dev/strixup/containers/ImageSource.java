package dev.strixup.containers;

import dev.strixup.api.Command;
import dev.strixup.api.Inspection;
import dev.strixup.api.Node;
import dev.strixup.api.Problem;
import dev.strixup.toolkit.Causes;
import dev.strixup.toolkit.Job;
import java.util.List;

/**
 * Where one node gets the image: from the head's packed copy if it can reach that, and otherwise
 * from the registry.
 *
 * @param verb what the node does, in a change's summary
 * @param progress the progress message while it does so
 * @param arguments the arguments of {@code pull.sh}
 */
public record ImageSource(String verb, String progress, List<String> arguments) {
  /** The route of a node that cannot log in to the head. */
  public static final String NO_ROUTE = "none";

  /** Pulls and repairs share one name, so that only one of them writes to a store at a time. */
  public static final Job ANY_JOB = job(List.of());

  /**
   * Describes how a node logs in to the head, in the format of the fact {@link Container#STORED}.
   */
  public static String route(String headAddress, String sshConfig) {
    return headAddress + " " + sshConfig;
  }

  /** The step needs {@link Container#IMAGE}. */
  public static ImageSource of(Inspection<?> inspection, Node node, String route) {
    PackedImage image = new PackedImage(inspection.fact(inspection.head(), Container.IMAGE));
    if (!image.isOn(inspection.head()) || (!node.isHead() && route.equals(NO_ROUTE))) {
      return new ImageSource("Pull", "Pulling the image", List.of(image.name()));
    }
    if (node.isHead()) {
      return new ImageSource(
          "Unpack", "Unpacking the image", List.of(image.name(), image.folder()));
    }
    String[] head = route.split(" ", 2);
    return new ImageSource(
        "Copy the head's",
        "Copying the image",
        List.of(image.name(), image.folder(), head[1], head[0]));
  }

  public Job pull() {
    return job(arguments);
  }

  Job repair() {
    return new Job(ANY_JOB.name(), ANY_JOB.command().with("--repair").with(arguments));
  }

  /** Explains a pull or a repair that failed. */
  public Problem failure(String problem, String log) {
    return log.contains("the head's copy is damaged")
        ? new Problem(
            problem,
            log,
            "The head's copy is damaged, and this node could not pull the image itself. Delete ~/%s on the head, which then downloads it again."
                .formatted(new PackedImage(arguments.get(0)).folder()))
        : Causes.problem(problem, log);
  }

  private static Job job(List<String> arguments) {
    return new Job("pull", Command.script(ImageSource.class, "pull.sh").with(arguments));
  }
}
