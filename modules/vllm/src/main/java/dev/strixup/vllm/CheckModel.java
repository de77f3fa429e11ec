package dev.strixup.vllm;

import dev.strixup.api.Change;
import dev.strixup.api.Command;
import dev.strixup.api.Finding;
import dev.strixup.api.Inspection;
import dev.strixup.api.Node;
import dev.strixup.api.Problem;
import dev.strixup.api.Removal;
import dev.strixup.api.Step;
import dev.strixup.api.StepSpec;
import dev.strixup.api.Targets;
import dev.strixup.containers.Container;
import dev.strixup.toolkit.Checklist;
import dev.strixup.toolkit.Space;
import java.util.List;
import java.util.Optional;
import org.osgi.service.component.annotations.Component;

/** All that can be known before any weights move: access, heads, memory and disk. */
@Component(service = Step.class)
public final class CheckModel implements Step<VllmSettings> {
  private static final long SPARE_DISK = Space.GIB;

  @Override
  public StepSpec<VllmSettings> spec() {
    // The GPU's memory is what the kernel's arguments make it.
    return StepSpec.of("vllm.model", VllmSettings.class)
        .on(Targets.HEAD)
        .after("host.user", "kernel")
        .needs(Container.ACCELERATOR)
        .gives(Model.COMMIT)
        .checks("model-memory", "disk-space")
        .build();
  }

  @Override
  public Finding inspect(Inspection<VllmSettings> inspection) {
    VllmSettings settings = inspection.settings();
    Layout layout = Layout.of(inspection);
    Optional<Model> known = Model.known(inspection.head(), settings);
    Model model =
        known.orElseGet(() -> Hub.of(inspection).describe(settings.model(), settings.revision()));

    Checklist checks = new Checklist(inspection);
    if (!settings.isFolder() && !Holdings.of(inspection.head(), model).hasAll(model.files())) {
      Hub.of(inspection).barrier(model).ifPresent(checks::fail);
    }
    checkHeads(model, layout, checks);
    for (Node node : layout.members(inspection)) {
      checkMemory(inspection, node, Demand.of(model, settings, layout), checks);
      checkDisk(node, model, checks);
    }
    checks.fact(Model.COMMIT, model.commit());
    Finding finding = checks.finding();
    if (known.isPresent() || finding instanceof Finding.NeedsOperator) {
      return finding;
    }
    return Finding.drift(
        Change.of("Pin " + model.id(), model.pin(settings))
            .withDiff(
                "+ commit %s, %s of weights"
                    .formatted(model.commit(), Space.inWords(model.weightBytes()))));
  }

  @Override
  public Removal removal(Inspection<VllmSettings> inspection, Removal.Depth depth) {
    boolean due =
        depth == Removal.Depth.PURGE
            && inspection.node().probe(Command.of("test", "-e", Model.PINS)).ok();
    return Removal.of(
        due
            ? List.of(
                Change.of("Forget the pinned commits", Command.of("rm", "-rf", "--", Model.PINS)))
            : List.of());
  }

  private static void checkHeads(Model model, Layout layout, Checklist checks) {
    Shape shape = Shape.of(model.config());
    if (!shape.splits(layout.tensor())) {
      checks.fail(
          new Problem(
              "The attention heads of %s do not divide among %d nodes"
                  .formatted(model.id(), layout.tensor()),
              "It has %d attention heads and %d key-value heads"
                  .formatted(shape.heads(), shape.kvHeads()),
              ("Share out its layers instead, with pipeline-parallel: %d and tensor-parallel: 1 under"
                      + " vllm. With tensor-parallel: 1 alone, one node serves it.")
                  .formatted(layout.ranks())));
    }
  }

  private static void checkMemory(
      Inspection<VllmSettings> inspection, Node node, Demand demand, Checklist checks) {
    long memory = Demand.memory(node, Container.hasGpu(inspection));
    long usable = (long) (memory * inspection.settings().memoryUtilization());
    if (demand.fits(usable)) {
      return;
    }
    boolean weightsFit = demand.weightBytes() < usable;
    checks.fail(
        "model-memory",
        new Problem(
            (weightsFit
                    ? "The context does not fit in the memory of "
                    : "The model is too large for the memory of ")
                + node.name(),
            "Its rank needs %s for weights and %s for the context, and may use %s of %s"
                .formatted(
                    Space.inWords(demand.weightBytes()),
                    Space.inWords(demand.cacheBytes()),
                    Space.inWords(usable),
                    Space.inWords(memory)),
            weightsFit
                ? "Lower vllm.context, or add nodes."
                : "Choose a smaller or quantised model, or add nodes. `strixup models` shows which fit."));
  }

  private static void checkDisk(Node node, Model model, Checklist checks) {
    long missing = Holdings.of(node, model).missingBytes(model.files());
    if (missing == 0 || (node.isHead() && canLink(node, model))) {
      return;
    }
    long free = Space.free(node, Model.CACHE);
    if (free < missing + SPARE_DISK) {
      checks.fail(
          "disk-space",
          new Problem(
              "The disk of " + node.name() + " is too full for the model",
              "~/%s has %s free, and needs %s and %s to spare"
                  .formatted(
                      Model.CACHE,
                      Space.inWords(free),
                      Space.inWords(missing),
                      Space.inWords(SPARE_DISK)),
              "Free some space, or make ~/" + Model.CACHE + " a link to a larger disk."));
    }
  }

  // A folder on the cache's own file system enters the cache as hard links.
  private static boolean canLink(Node head, Model model) {
    if (!model.id().startsWith("/")) {
      return false;
    }
    // Any part of the cache's path may be a link to another disk, or not there yet.
    Command stat =
        Command.of("stat", "--dereference", "--format=%m %u", model.id())
            .with(Model.CACHE, ".cache/huggingface", ".cache", ".");
    List<String> mounts = head.probe(stat).stdout().lines().toList();
    return mounts.size() > 1 && mounts.get(0).equals(mounts.get(1));
  }
}
