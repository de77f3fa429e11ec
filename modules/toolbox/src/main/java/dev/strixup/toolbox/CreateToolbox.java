package dev.strixup.toolbox;

import dev.strixup.api.Change;
import dev.strixup.api.Command;
import dev.strixup.api.Finding;
import dev.strixup.api.Inspection;
import dev.strixup.api.Node;
import dev.strixup.api.Output;
import dev.strixup.api.Problem;
import dev.strixup.api.Removal;
import dev.strixup.api.Step;
import dev.strixup.api.StepFailure;
import dev.strixup.api.StepSpec;
import dev.strixup.containers.Container;
import dev.strixup.toolbox.ToolboxSettings.Accelerator;
import dev.strixup.toolbox.ToolboxSettings.Tool;
import dev.strixup.toolkit.Job;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.osgi.service.component.annotations.Component;

/**
 * Creates a container in which the user can work by hand. Once the user has entered it, strixup
 * never replaces it.
 */
@Component(service = Step.class)
public final class CreateToolbox implements Step<ToolboxSettings> {
  private static final String NAME = "strixup";
  private static final Command REMOVE = Command.of("podman", "rm", NAME);

  /** Prints the GPU's device if the user needs a supplementary group to open it. */
  private static final Command GPU_BEHIND_A_GROUP =
      Command.of("podman", "unshare", "setpriv", "--clear-groups")
          .with("find", "/dev/kfd", "!", "-writable", "-printf", "%p has mode %m");

  private record Box(String imageId, boolean neverEntered, String tool) {}

  @Override
  public StepSpec<ToolboxSettings> spec() {
    // This step runs last, because podman does not respond while it copies the image.
    return StepSpec.of("toolbox.create", ToolboxSettings.class)
        .last()
        .after("toolbox.image")
        .needs(Container.IMAGE, Container.STORED)
        .may("Create a toolbox container for working by hand")
        .build();
  }

  @Override
  public Finding inspect(Inspection<ToolboxSettings> inspection) {
    Node node = inspection.node();
    if (inspection.settings().tool() == Tool.NONE || inspection.settings().scope().isPresent()) {
      return Finding.satisfied();
    }
    String tool = tool(inspection);
    String image = inspection.fact(inspection.head(), Container.IMAGE);
    // Podman may copy the whole image to give it the user's ids, so this is a job.
    Command create =
        tool.equals("toolbox")
            ? Command.script(CreateToolbox.class, "create.sh", image, NAME)
            : Command.of("distrobox", "create", "--yes", "--no-entry", "--image", image)
                .with("--name", NAME);
    return job(create)
        .pursue(
            node,
            "Create the " + tool + " " + NAME,
            () ->
                box(node)
                    .map(box -> judge(inspection, box, tool, image))
                    .or(() -> damaged(node, image)));
  }

  @Override
  public Removal removal(Inspection<ToolboxSettings> inspection, Removal.Depth depth) {
    Removal job = job(REMOVE).removal(inspection.node(), depth);
    Optional<Box> box = depth == Removal.Depth.PURGE ? box(inspection.node()) : Optional.empty();
    if (box.isEmpty()) {
      return job;
    }
    return box.get().neverEntered()
        ? Removal.of(
            Stream.concat(
                    job.changes().stream(), Stream.of(Change.of("Remove the toolbox", REMOVE)))
                .toList())
        : job.leaving("the toolbox " + NAME + ", which you have used; `podman rm` removes it");
  }

  static boolean underWay(Node node) {
    return job(REMOVE).state(node).phase() == Job.Phase.RUNNING;
  }

  private static Finding judge(
      Inspection<ToolboxSettings> inspection, Box box, String tool, String image) {
    Node node = inspection.node();
    Output wanted = node.probe(Command.of("podman", "image", "inspect", "--format={{.Id}}", image));
    // podman cannot inspect a damaged image, which toolbox.proof reports.
    boolean sameImage = !wanted.ok() || box.imageId().equals(wanted.text());
    if (box.neverEntered() && !(sameImage && box.tool().equals(tool))) {
      String other = sameImage ? "tool" : "image";
      return Finding.drift(Change.of("Remove the unused toolbox of another " + other, REMOVE));
    }
    Finding.Satisfied there =
        Finding.satisfied()
            .note("For a shell in the image, on a node: " + box.tool() + " enter " + NAME);
    if (!sameImage) {
      there =
          there.warning(
              new Problem(
                  "Your toolbox " + NAME + " has another image than the services",
                  "The services use " + image,
                  "Save what you keep in it, run `podman rm --force "
                      + NAME
                      + "` and apply again."));
    }
    return lackOfGpu(inspection, box).map(there::warning).orElse(there);
  }

  /**
   * Warns about a toolbox that podman cannot inspect. A toolbox has its own layers, which a repair
   * of the image does not cover.
   */
  private static Optional<Finding> damaged(Node node, String image) {
    if (!node.probe(Command.of("podman", "container", "exists", NAME)).ok()) {
      return Optional.empty();
    }
    return Optional.of(
        Finding.satisfied()
            .warning(
                new Problem(
                    "Your toolbox " + NAME + " is damaged; the services are not affected",
                    "`podman container inspect " + NAME + "` fails",
                    "Run `strixup down`. Then run `podman rmi --force %s` on the node, which deletes every container of that image, and apply again."
                        .formatted(image))));
  }

  private static Optional<Problem> lackOfGpu(Inspection<ToolboxSettings> inspection, Box box) {
    if (inspection.settings().accelerator() != Accelerator.ROCM || !box.tool().equals("toolbox")) {
      return Optional.empty();
    }
    return Optional.of(inspection.node().probe(GPU_BEHIND_A_GROUP).text())
        .filter(device -> !device.isEmpty())
        .map(
            device ->
                new Problem(
                    "Your toolbox " + NAME + " cannot use the GPU; the services are not affected",
                    device + ", and toolbox drops your groups",
                    "Install distrobox, which keeps them, and leave toolbox.tool at auto. Then save"
                        + " what you keep in the toolbox, run `podman rm --force "
                        + NAME
                        + "` and apply again."));
  }

  private static Optional<Box> box(Node node) {
    String format = "{{.Image}} {{.State.StartedAt.IsZero}} {{index .Config.Labels \"manager\"}}";
    Output found =
        node.probe(Command.of("podman", "container", "inspect", "--format=" + format, NAME));
    List<String> words = List.of(found.text().split(" ", -1));
    String tool = words.contains("distrobox") ? "distrobox" : "toolbox";
    return found.ok()
        ? Optional.of(new Box(words.get(0), words.indexOf("true") == 1, tool))
        : Optional.empty();
  }

  // Toolbox drops the user's groups, and with them the GPU wherever /dev/kfd is not open to all.
  private static String tool(Inspection<ToolboxSettings> inspection) {
    List<String> choices =
        switch (inspection.settings().tool()) {
          case TOOLBOX -> List.of("toolbox");
          case DISTROBOX -> List.of("distrobox");
          case AUTO, NONE -> List.of("distrobox", "toolbox");
        };
    return choices.stream()
        .filter(tool -> inspection.node().probe(Command.of(tool, "--version")).ok())
        .findFirst()
        .orElseThrow(
            () ->
                new StepFailure(
                    new Problem(
                        "Not installed: " + String.join(" or ", choices),
                        "",
                        "Install it, or set toolbox.tool to none.")));
  }

  private static Job job(Command create) {
    return new Job("toolbox", create);
  }
}
