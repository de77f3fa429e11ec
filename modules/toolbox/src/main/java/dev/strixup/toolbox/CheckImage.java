package dev.strixup.toolbox;

import dev.strixup.api.Finding;
import dev.strixup.api.Inspection;
import dev.strixup.api.Node;
import dev.strixup.api.Problem;
import dev.strixup.api.Step;
import dev.strixup.api.StepFailure;
import dev.strixup.api.StepSpec;
import dev.strixup.containers.PackedImage;
import dev.strixup.containers.Podman;
import dev.strixup.toolkit.Checklist;
import dev.strixup.toolkit.Ownership;
import dev.strixup.toolkit.Rules;
import dev.strixup.toolkit.Space;
import java.util.Optional;
import org.osgi.service.component.annotations.Component;

/**
 * Checks that a node without the image can get it: the head has it or reaches the registry, and the
 * store has room on a file system that podman can use.
 */
@Component(service = Step.class)
public final class CheckImage implements Step<ToolboxSettings> {
  static final String DISK_CHECK = "disk-space";
  private static final String REGISTRY_CHECK = "registry";
  private static final String FILE_SYSTEM_CHECK = "store-file-system";
  private static final Rules FILE_SYSTEMS = Rules.load(CheckImage.class, "file-systems.json");

  @Override
  public StepSpec<ToolboxSettings> spec() {
    return StepSpec.of("toolbox.check", ToolboxSettings.class)
        .preflight()
        .needs(SizeImage.STORE, SizeImage.BYTES_TO_PULL, SizeImage.WANTED)
        .checks(DISK_CHECK, REGISTRY_CHECK, FILE_SYSTEM_CHECK)
        .build();
  }

  @Override
  public Finding inspect(Inspection<ToolboxSettings> inspection) {
    Node node = inspection.node();
    Checklist checks = new Checklist(inspection);
    Optional<String> store = inspection.findFact(node, SizeImage.STORE);
    if (store.isPresent()) {
      Ownership.problem(node, store.get()).forEach(checks::fail);
      unsuitable(node, store.get()).ifPresent(problem -> checks.fail(FILE_SYSTEM_CHECK, problem));
      inspection
          .findFact(node, SizeImage.BYTES_TO_PULL)
          .flatMap(needed -> lackOfRoom(node, store.get(), Long.parseLong(needed)))
          .ifPresent(problem -> checks.fail(DISK_CHECK, problem));
    }
    if (node.isHead() && SizeImage.isLacking(inspection) && registryIsInDoubt(inspection)) {
      try {
        new Registry(node, inspection.settings()).describe();
      } catch (StepFailure refused) {
        checks.fail(REGISTRY_CHECK, refused.problem());
      }
    }
    return checks.finding();
  }

  private static Optional<Problem> unsuitable(Node node, String store) {
    String type = Space.fileSystemType(node, store);
    if (!FILE_SYSTEMS.texts("unsuitable").contains(type)) {
      return Optional.empty();
    }
    return Optional.of(
        new Problem(
            "podman's store is on a file system of type "
                + type
                + ", which rootless podman cannot use",
            store,
            """
            Put the store on a local disk. For one in /var, run this on the node:
            sudo install -d -o "$USER" -m 700 "/var/lib/containers-$USER"
            mkdir -p ~/.config/containers
            printf '[storage]\\ndriver = "overlay"\\ngraphroot = "%s"\\n' "/var/lib/containers-$USER" > ~/.config/containers/storage.conf\
            """));
  }

  /**
   * Whether the registry must be queried. Registries count requests, and a digest that did not come
   * from a pin already shows that the registry answers.
   */
  private static boolean registryIsInDoubt(Inspection<ToolboxSettings> inspection) {
    Node head = inspection.head();
    Optional<String> wanted = inspection.findFact(head, SizeImage.WANTED);
    return wanted.isEmpty()
        || (Pin.saved(head, inspection.settings()).isPresent()
            && !new PackedImage(wanted.get()).isOn(head));
  }

  /** Checks the disk space again, immediately before the download. */
  static Optional<Finding> lackOfRoom(Inspection<ToolboxSettings> inspection, long needed) {
    Node node = inspection.node();
    String store = Podman.store(node);
    Checklist checks = new Checklist(inspection);
    lackOfRoom(node, store, needed).ifPresent(problem -> checks.fail(DISK_CHECK, problem));
    return Optional.of(checks.finding()).filter(Finding.NeedsOperator.class::isInstance);
  }

  private static Optional<Problem> lackOfRoom(Node node, String store, long needed) {
    long free = Space.free(node, store);
    return free >= needed
        ? Optional.empty()
        : Optional.of(
            new Problem(
                "The image needs about %s, and %s has %s free"
                    .formatted(Space.inWords(needed), store, Space.inWords(free)),
                "",
                Space.remedy(node, store, needed - free)));
  }
}
