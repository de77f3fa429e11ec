package dev.strixup.toolbox;

import dev.strixup.api.Change;
import dev.strixup.api.Finding;
import dev.strixup.api.Inspection;
import dev.strixup.api.Problem;
import dev.strixup.api.Removal;
import dev.strixup.api.Step;
import dev.strixup.api.StepSpec;
import dev.strixup.api.Targets;
import dev.strixup.containers.Container;
import dev.strixup.toolkit.NodeFiles;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.osgi.service.component.annotations.Component;

/**
 * Pins one digest for all nodes. A tag can move between two pulls, and Ray refuses mixed versions.
 */
@Component(service = Step.class)
public final class PinImage implements Step<ToolboxSettings> {
  static final String BYTES = "toolbox.image-bytes";

  @Override
  public StepSpec<ToolboxSettings> spec() {
    return StepSpec.of("toolbox.pin", ToolboxSettings.class)
        .on(Targets.HEAD)
        .after("host.user")
        .gives(Container.IMAGE, Container.ACCELERATOR, BYTES)
        .build();
  }

  @Override
  public Finding inspect(Inspection<ToolboxSettings> inspection) {
    ToolboxSettings settings = inspection.settings();
    String accelerator = settings.accelerator().name().toLowerCase(Locale.ROOT);
    Optional<Pin> saved = Pin.saved(inspection.node(), settings);
    Optional<Pin> wanted =
        inspection.version(Pin.name(settings)).isPresent() ? Pin.wanted(inspection) : saved;
    if (saved.isPresent() && saved.equals(wanted)) {
      return Finding.satisfied()
          .fact(Container.IMAGE, saved.get().image())
          .fact(Container.ACCELERATOR, accelerator)
          .fact(BYTES, Long.toString(saved.get().bytes()));
    }
    if (wanted.isEmpty() && inspection.repairing()) {
      return Finding.needsOperator(
          "The head has lost the pinned digest of " + settings.image(),
          "The tag may have moved since it was applied",
          "Run `strixup apply`.");
    }
    Pin pin = wanted.orElseGet(new Registry(inspection.node(), settings)::require);
    Finding.Drift drift =
        Finding.drift(
            Change.of("Pin " + settings.image(), pin.save(inspection.node(), settings))
                .withDiff("+ " + pin.image()));
    // An upgrade or a rollback names its digest, and has told the user so.
    return inspection.version(Pin.name(settings)).isPresent()
        ? drift
        : drift.warning(unpinned(inspection));
  }

  private static Problem unpinned(Inspection<ToolboxSettings> inspection) {
    String image = inspection.settings().image();
    return Pin.current(inspection.node(), inspection.settings())
        .map(
            old ->
                new Problem(
                    "The image changes from " + old.setting() + " to " + image,
                    "",
                    "If the cluster file names no image, the default has changed. To keep the image"
                        + " that is pinned now, set toolbox.image to "
                        + old.setting()
                        + "."))
        .orElse(
            new Problem(
                "No digest is pinned, so the nodes may pull different images",
                image,
                "Run `strixup apply`."));
  }

  @Override
  public Removal removal(Inspection<ToolboxSettings> inspection, Removal.Depth depth) {
    Optional<Pin> pin = Pin.current(inspection.node(), inspection.settings());
    if (depth == Removal.Depth.STOP || pin.isEmpty()) {
      return Removal.of(List.of());
    }
    return Removal.of(
        List.of(
            Change.of(
                "Forget the pinned digest",
                NodeFiles.USER.delete(Pin.path(inspection.settings())))));
  }
}
