package dev.strixup.toolbox;

import dev.strixup.api.Change;
import dev.strixup.api.Command;
import dev.strixup.api.Finding;
import dev.strixup.api.Inspection;
import dev.strixup.api.Node;
import dev.strixup.api.Removal;
import dev.strixup.api.Step;
import dev.strixup.api.StepSpec;
import dev.strixup.api.Targets;
import dev.strixup.containers.Container;
import dev.strixup.containers.PackedImage;
import dev.strixup.toolkit.Causes;
import dev.strixup.toolkit.Job;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.osgi.service.component.annotations.Component;

/** The head downloads the image for every node that lacks it, so the registry serves it once. */
@Component(service = Step.class)
public final class FetchImage implements Step<ToolboxSettings> {
  /** Given once the head has what the nodes need, so that a missing image is reported once. */
  static final String FETCHED = "toolbox.fetched";

  private static final Finding DONE = Finding.satisfied().fact(FETCHED, "true");

  @Override
  public StepSpec<ToolboxSettings> spec() {
    // A reboot would discard the layers that are being downloaded.
    return StepSpec.of("toolbox.fetch", ToolboxSettings.class)
        .on(Targets.HEAD)
        .oneAtATime()
        .after("kernel.arguments")
        .needs(Container.IMAGE, PinImage.BYTES, SizeImage.STORE, CheckPodman.WORKS)
        .gives(FETCHED)
        .checks(CheckImage.DISK_CHECK)
        .may("Download the container image")
        .build();
  }

  @Override
  public Finding inspect(Inspection<ToolboxSettings> inspection) {
    Node head = inspection.node();
    PackedImage image = new PackedImage(inspection.fact(Container.IMAGE));
    long bytes = Long.parseLong(inspection.fact(PinImage.BYTES));
    if (!SizeImage.isLacking(inspection)) {
      return DONE;
    }
    long room = inspection.findFact(head, SizeImage.STORE).isPresent() ? Pin.room(bytes) : bytes;
    Finding finding =
        job(image.name())
            .pursue(
                head,
                "Download " + inspection.settings().image(),
                () ->
                    image.isOn(head) ? Optional.of(DONE) : CheckImage.lackOfRoom(inspection, room),
                state -> PackedImage.arriving(head, "Downloading the image", bytes),
                state -> Causes.problem("The image could not be downloaded", state.tail()));
    return finding instanceof Finding.Drift drift
            && job(image.name()).state(head).phase() != Job.Phase.FAILED
        ? drift.because(PulledImages.missing(SizeImage.lacking(inspection), image.name()))
        : finding;
  }

  @Override
  public Removal removal(Inspection<ToolboxSettings> inspection, Removal.Depth depth) {
    List<Change> changes = new ArrayList<>(job("").removal(inspection.node(), depth).changes());
    if (depth == Removal.Depth.PURGE) {
      PackedImage.deleteAll(inspection.node()).ifPresent(changes::add);
    }
    return Removal.of(changes);
  }

  static boolean underWay(Node node) {
    return job("").state(node).phase() == Job.Phase.RUNNING;
  }

  private static Job job(String image) {
    return new Job("image", Command.script(FetchImage.class, "fetch.sh", image, PackedImage.ALL));
  }
}
