package dev.strixup.serving;

import com.grack.nanojson.JsonObject;
import dev.strixup.api.Command;
import dev.strixup.toolkit.Json;
import java.util.Optional;

/**
 * An engine's defaults that follow published measurements, from the {@code defaults.json} in its
 * bundle.
 *
 * <p>They come in numbered editions. The bundle's manifest gives the newest as the default of the
 * setting {@code defaults}, so checking a cluster file writes it into the state. A stored state
 * therefore keeps its own edition under any later bundle, and only {@code apply} moves it on.
 */
public final class Defaults {
  /** That of a state which was stored before there were editions. It has none of these defaults. */
  private static final int FIRST = 1;

  private final JsonObject data;

  /** Reads the file beside the class. */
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

  /** The last entry of that name which the edition has. */
  public Optional<JsonObject> find(String name, Optional<Integer> edition) {
    return Json.list(data, "defaults", JsonObject.class).stream()
        .filter(entry -> name.equalsIgnoreCase(entry.getString("name")))
        .filter(entry -> entry.getInt("since") <= edition.orElse(FIRST))
        .reduce((earlier, later) -> later);
  }
}
