package dev.strixup.network.config;

import dev.strixup.api.Change;
import dev.strixup.api.Problem;
import java.util.List;
import java.util.Optional;

/** Where a node's network manager keeps the settings of the fabric's interface. */
public sealed interface FabricConfig permits NetworkManagerConfig, ConfigFile {
  /** The manager's name. */
  String manager();

  /** What a person must change before settings can be saved. */
  Optional<Problem> obstacle(WantedLink wanted);

  /** Whether a boot would restore the settings, from strixup's file or the user's own. */
  boolean isSaved(WantedLink wanted);

  /**
   * Returns any other faults in the manager's state, as phrases that follow the interface's name.
   */
  List<String> faults(WantedLink wanted);

  /** Whether the manager is about to apply the saved settings by itself. */
  boolean isStarting(WantedLink wanted);

  /** The changes that would save the settings and make them live, on this interface alone. */
  List<Change> changes(WantedLink wanted);

  /** Returns a note to show to the user when there are no faults. */
  default Optional<String> note() {
    return Optional.empty();
  }
}
