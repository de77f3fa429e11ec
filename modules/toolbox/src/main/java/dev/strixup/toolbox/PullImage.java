package dev.strixup.toolbox;

import dev.strixup.api.Command;
import dev.strixup.api.Finding;
import dev.strixup.api.Inspection;
import dev.strixup.api.Node;
import dev.strixup.api.Problem;
import dev.strixup.api.Removal;
import dev.strixup.api.Step;
import dev.strixup.api.StepSpec;
import dev.strixup.containers.Container;
import dev.strixup.toolkit.Job;
import dev.strixup.toolkit.Space;
import java.util.List;
import java.util.Optional;
import org.osgi.service.component.annotations.Component;

/** The pinned image is on every node. */
@Component(service = Step.class)
public final class PullImage implements Step<ToolboxSettings> {
  // Layers of libraries unpack to three or four times their size.
  private static final int UNPACKED_FACTOR = 4;

  @Override
  public StepSpec<ToolboxSettings> spec() {
    // A reboot would throw a pull away.
    return StepSpec.of("toolbox.image", ToolboxSettings.class)
        .after("kernel")
        .needs(Container.IMAGE, PinImage.BYTES)
        .checks("disk-space")
        .build();
  }

  @Override
  public Finding inspect(Inspection<ToolboxSettings> inspection) {
    Node node = inspection.node();
    String image = inspection.fact(inspection.head(), Container.IMAGE);
    Finding finding =
        job(image)
            .pursue(
                node,
                "Pull " + inspection.settings().image(),
                () ->
                    node.probe(Command.of("podman", "image", "exists", image)).ok()
                        ? Optional.of(Finding.satisfied())
                        : lackOfSpace(inspection),
                state -> Finding.waiting("Pulling the image: " + state.lastLine()),
                state ->
                    new Problem(
                        "The image could not be pulled",
                        state.tail(),
                        "Check the node's way to the registry, and its free space."));
    return finding instanceof Finding.Drift drift && drift.cause().isEmpty()
        ? drift.because(
            new Problem("The node lacks the cluster's image", image, "Run `strixup apply`."))
        : finding;
  }

  @Override
  public Removal removal(Inspection<ToolboxSettings> inspection, Removal.Depth depth) {
    Removal removal = job("").removal(inspection.node(), depth);
    String repository = inspection.settings().repository();
    if (depth == Removal.Depth.PURGE
        && !inspection
            .node()
            .probe(Command.of("podman", "images", "--quiet", repository))
            .text()
            .isEmpty()) {
      return removal.leaving("the image " + repository + "; `podman rmi` removes it");
    }
    return removal;
  }

  private static Optional<Finding> lackOfSpace(Inspection<ToolboxSettings> inspection) {
    Node node = inspection.node();
    long packed = Long.parseLong(inspection.fact(inspection.head(), PinImage.BYTES));
    String store = node.read(Command.of("podman", "info", "--format={{.Store.GraphRoot}}")).strip();
    long free = Space.free(node, store);
    if (free >= packed * UNPACKED_FACTOR || inspection.waived("disk-space")) {
      return Optional.empty();
    }
    return Optional.of(
        Finding.needsOperator(
            "The image needs about %s, and %s has %s free"
                .formatted(Space.inWords(packed * UNPACKED_FACTOR), store, Space.inWords(free)),
            "Its compressed layers are " + Space.inWords(packed),
            "Free some space; `podman image prune` removes unused images. To pull regardless, add"
                + " \"waive: [disk-space]\" to the cluster file."));
  }

  private static Job job(String image) {
    return new Job("pull", Command.of(List.of("podman", "pull", image)));
  }
}
