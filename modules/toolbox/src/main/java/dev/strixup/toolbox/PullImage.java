package dev.strixup.toolbox;

import dev.strixup.api.Change;
import dev.strixup.api.Command;
import dev.strixup.api.Finding;
import dev.strixup.api.Inspection;
import dev.strixup.api.Node;
import dev.strixup.api.Problem;
import dev.strixup.api.Removal;
import dev.strixup.api.Step;
import dev.strixup.api.StepSpec;
import dev.strixup.containers.Container;
import dev.strixup.containers.ImageSource;
import dev.strixup.containers.PackedImage;
import dev.strixup.toolkit.Job;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.osgi.service.component.annotations.Component;

/** Puts the pinned image on every node. It comes from the head's copy, over the fabric. */
@Component(service = Step.class)
public final class PullImage implements Step<ToolboxSettings> {
  private static final String SSH_CONFIG = "host.ssh-config";

  @Override
  public StepSpec<ToolboxSettings> spec() {
    // This runs after the network's steps, because a copy would distort the link's measurement.
    return StepSpec.of("toolbox.image", ToolboxSettings.class)
        .oneAtATime()
        .after("kernel.arguments", "toolbox.fetch", "network")
        .needs(
            Container.IMAGE, PinImage.BYTES, FetchImage.FETCHED, SizeImage.WANTED, SizeImage.STORE)
        .uses(Container.ADDRESS, SSH_CONFIG)
        .gives(Container.STORED)
        .checks(CheckImage.DISK_CHECK)
        .may("Unpack the image on each node that needs it")
        .build();
  }

  @Override
  public Finding inspect(Inspection<ToolboxSettings> inspection) {
    Node node = inspection.node();
    String image = inspection.fact(inspection.head(), Container.IMAGE);
    String route = route(inspection);
    Finding stored = Finding.satisfied().fact(Container.STORED, route);
    // podman does not answer while a layer is unpacked.
    if (SizeImage.had(inspection, image) || (!underWay(node) && has(node, image))) {
      return stored;
    }
    long bytes = Long.parseLong(inspection.fact(inspection.head(), PinImage.BYTES));
    ImageSource source = ImageSource.of(inspection, node, route);
    long room = node.isHead() ? Pin.unpacked(bytes) : Pin.room(bytes);
    Finding finding =
        source
            .pull()
            .pursue(
                node,
                source.verb() + " " + inspection.settings().image(),
                () ->
                    has(node, image)
                        ? Optional.of(stored)
                        : CheckImage.lackOfRoom(inspection, room),
                state -> PackedImage.arriving(node, source.progress(), bytes),
                state -> source.failure("The image could not be pulled", state.tail()));
    if (!(finding instanceof Finding.Drift pull)) {
      return finding;
    }
    // Only a failed job is reported as the cause. After a successful pull, a missing image was
    // removed later.
    Problem cause =
        pull.cause()
            .filter(failure -> source.pull().state(node).phase() == Job.Phase.FAILED)
            .orElseGet(() -> PulledImages.missing(List.of(node), image));
    return Finding.drift(PulledImages.notedBefore(pull.changes().get(0), image)).because(cause);
  }

  @Override
  public Removal removal(Inspection<ToolboxSettings> inspection, Removal.Depth depth) {
    Node node = inspection.node();
    Removal job = ImageSource.ANY_JOB.removal(node, depth);
    if (depth != Removal.Depth.PURGE) {
      return job;
    }
    Set<String> pulled = PulledImages.read(node);
    Optional<List<StoredImage>> stored = StoredImage.all(node);
    List<String> names =
        stored
            .map(all -> all.stream().flatMap(image -> image.names().stream()).toList())
            .orElse(List.copyOf(pulled));
    List<Change> changes = new ArrayList<>(job.changes());
    if (names.stream().noneMatch(pulled::contains)) {
      PulledImages.forget(node).ifPresent(changes::add);
    }
    List<String> left = new ArrayList<>();
    for (String name : names) {
      if (pulled.contains(name)) {
        left.add("the image " + name + "; `strixup prune` deletes it");
      } else if (name.startsWith(inspection.settings().repository() + "@")) {
        left.add("the image " + name + "; `podman rmi` removes it");
      }
    }
    return new Removal(changes, left);
  }

  static boolean underWay(Node node) {
    return ImageSource.ANY_JOB.state(node).phase() == Job.Phase.RUNNING;
  }

  private static String route(Inspection<ToolboxSettings> inspection) {
    Optional<String> config = inspection.findFact(inspection.node(), SSH_CONFIG);
    return inspection
        .findFact(inspection.head(), Container.ADDRESS)
        .flatMap(head -> config.map(file -> ImageSource.route(head, file)))
        .orElse(ImageSource.NO_ROUTE);
  }

  private static boolean has(Node node, String image) {
    return node.probe(Command.of("podman", "image", "exists", image)).ok();
  }
}
