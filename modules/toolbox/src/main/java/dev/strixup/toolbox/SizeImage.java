package dev.strixup.toolbox;

import dev.strixup.api.Finding;
import dev.strixup.api.Inspection;
import dev.strixup.api.Node;
import dev.strixup.api.Problem;
import dev.strixup.api.Step;
import dev.strixup.api.StepFailure;
import dev.strixup.api.StepSpec;
import dev.strixup.containers.Podman;
import java.util.List;
import java.util.Optional;
import org.osgi.service.component.annotations.Component;

/**
 * Finds out where a missing image will be stored and how much room it needs, by starting an empty
 * container. This step reports no faults. The checks of podman, the image and the weights do that,
 * so that one failure does not hide the others.
 */
@Component(service = Step.class)
public final class SizeImage implements Step<ToolboxSettings> {
  /** podman's folder; absent if the image is there, or if podman does not work. */
  static final String STORE = "toolbox.store";

  /** The disk space that the pull needs; absent if the registry did not answer. */
  static final String BYTES_TO_PULL = "toolbox.bytes-to-pull";

  /**
   * The image that the setting stands for, by its digest; absent if the registry did not answer.
   */
  static final String WANTED = "toolbox.wanted-image";

  @Override
  public StepSpec<ToolboxSettings> spec() {
    return StepSpec.of("toolbox.size", ToolboxSettings.class)
        .preflight()
        .gives(STORE, BYTES_TO_PULL, WANTED)
        .gives(CheckPodman.PROBLEM, CheckPodman.EVIDENCE, CheckPodman.REMEDY)
        .build();
  }

  @Override
  public Finding inspect(Inspection<ToolboxSettings> inspection) {
    Node node = inspection.node();
    Optional<Pin> pin = Pin.wanted(inspection).or(() -> ask(inspection));
    String image = pin.map(Pin::image).orElse("");
    Podman podman = Podman.tryToStart(node, image);
    // podman does not answer while it unpacks a layer, or copies the image for a toolbox.
    if (podman.timedOut() && (PullImage.underWay(node) || CreateToolbox.underWay(node))) {
      return Finding.waiting("podman is busy with the image");
    }
    Finding.Satisfied named =
        pin.isEmpty() ? Finding.satisfied() : Finding.satisfied().fact(WANTED, image);
    Optional<Problem> broken = podman.problem();
    if (broken.isPresent()) {
      return CheckPodman.withProblem(named, broken.get()).fact(BYTES_TO_PULL, "0");
    }
    Optional<String> store = podman.storeThatLacksImage();
    if (store.isEmpty()) {
      return named.fact(BYTES_TO_PULL, "0");
    }
    Finding.Satisfied found = named.fact(STORE, store.get());
    if (FetchImage.underWay(node) || PullImage.underWay(node)) {
      return found.fact(BYTES_TO_PULL, "0");
    }
    return pin.isEmpty() ? found : found.fact(BYTES_TO_PULL, "" + Pin.room(pin.get().bytes()));
  }

  /** Whether any node lacked the image as this pass began. */
  static boolean isLacking(Inspection<ToolboxSettings> inspection) {
    return !lacking(inspection).isEmpty();
  }

  static List<Node> lacking(Inspection<ToolboxSettings> inspection) {
    return inspection.nodes().stream()
        .filter(node -> inspection.findFact(node, STORE).isPresent())
        .toList();
  }

  /** Whether the inspected node had this exact image as this pass began. */
  static boolean had(Inspection<ToolboxSettings> inspection, String image) {
    Node node = inspection.node();
    return inspection.findFact(node, WANTED).equals(Optional.of(image))
        && inspection.findFact(node, STORE).isEmpty();
  }

  private static Optional<Pin> ask(Inspection<ToolboxSettings> inspection) {
    try {
      return new Registry(inspection.node(), inspection.settings()).describe();
    } catch (StepFailure reportedByCheckImage) {
      return Optional.empty();
    }
  }
}
