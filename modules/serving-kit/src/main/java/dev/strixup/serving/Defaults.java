package dev.strixup.serving;

import com.grack.nanojson.JsonObject;
import dev.strixup.api.Command;
import dev.strixup.toolkit.Json;
import java.util.Optional;

/**
 * An engine's defaults that follow published measurements, from the {@code defaults.json} in its
 * bundle.
 *
 * <p>The defaults come in numbered editions. The bundle's manifest makes the newest edition the
 * default of the setting {@code defaults}, so validating a cluster file writes that edition into
 * the state. A stored state therefore keeps its edition under any later bundle, and only {@code
 * apply} updates it.
 */
public final class Defaults {
  /**
   * The edition of a state that was stored before editions existed. It has none of these defaults.
   */
  private static final int FIRST = 1;

  private final JsonObject data;

  /** Reads {@code defaults.json} from the owner's package. */
  public Defaults(Class<?> owner) {
    data = Json.object(Command.resource(owner, "defaults.json")).orElseThrow();
  }

  public void check(Optional<Integer> edition) {
    int newest = data.getInt("newest-edition");
    SettingChecks.require(
        edition.stream().allMatch(number -> number >= FIRST && number <= newest),
        "defaults",
        "There is no edition " + edition.orElse(FIRST) + " of the defaults",
        "Choose one from %d to %d, or leave it out for the newest.".formatted(FIRST, newest));
  }

  /** Returns the last entry with this name that the edition includes. */
  public Optional<JsonObject> find(String name, Optional<Integer> edition) {
    return Json.list(data, "defaults", JsonObject.class).stream()
        .filter(entry -> name.equalsIgnoreCase(entry.getString("name")))
        .filter(entry -> entry.getInt("since") <= edition.orElse(FIRST))
        .reduce((earlier, later) -> later);
  }
}
