package dev.strixup.toolbox;

import dev.strixup.api.Inspection;
import dev.strixup.api.Problem;
import dev.strixup.api.Storage;
import dev.strixup.api.Subject;
import dev.strixup.api.Upgrade;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.osgi.service.component.annotations.Component;

/** The image's part of {@code validate}, {@code upgrade}, {@code rollback} and {@code prune}. */
@Component(service = Subject.class)
public final class ToolboxSubject implements Subject<ToolboxSettings> {
  private static final Duration TWO_MONTHS = Duration.ofDays(60);

  @Override
  public Class<ToolboxSettings> settings() {
    return ToolboxSettings.class;
  }

  @Override
  public Map<String, String> validate(ToolboxSettings settings, List<String> nodeNames) {
    return Map.of("image", settings.image());
  }

  @Override
  public Map<String, String> versions(Inspection<ToolboxSettings> inspection) {
    ToolboxSettings settings = inspection.settings();
    if (!inspection.node().isHead()) {
      return Map.of();
    }
    return Pin.saved(inspection.head(), settings)
        .map(pin -> Map.of(Pin.name(settings), pin.digest()))
        .orElse(Map.of());
  }

  /** Only the head queries the registry, because the tag may move between two queries. */
  @Override
  public Upgrade newer(Inspection<ToolboxSettings> inspection, Upgrade.Part part) {
    ToolboxSettings settings = inspection.settings();
    if (part != Upgrade.Part.IMAGE || !inspection.node().isHead()) {
      return Upgrade.NONE;
    }
    Registry.Build newest = new Registry(inspection.head(), settings).newest();
    Map<String, String> offered = Map.of(Pin.name(settings), newest.pin().digest());
    List<Problem> warnings =
        newest
            .created()
            .filter(created -> !settings.image().contains("@"))
            .filter(created -> created.plus(TWO_MONTHS).isBefore(Instant.now()))
            .map(created -> abandoned(settings, created))
            .stream()
            .toList();
    return new Upgrade(offered.equals(versions(inspection)) ? Map.of() : offered, warnings);
  }

  private static Problem abandoned(ToolboxSettings settings, Instant created) {
    return new Problem(
        "The tag " + settings.image() + " has not been rebuilt for over two months",
        "Its image was built on " + LocalDate.ofInstant(created, ZoneOffset.UTC),
        "Its publisher may have moved to another tag. If so, set toolbox.image to that one, and run"
            + " `strixup apply`.");
  }

  @Override
  public Optional<Storage> storage(Inspection<ToolboxSettings> inspection) {
    return Optional.of(new ImageStorage(inspection));
  }
}
