package dev.strixup.runtime.cluster;

import dev.strixup.api.InvalidSetting;
import dev.strixup.api.Scope;
import dev.strixup.api.Setting;
import dev.strixup.runtime.settings.Key;
import dev.strixup.runtime.settings.Mistake;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;

/** The keys of one entry under {@code models}, apart from its modules' sections. */
public record ModelSettings(
    @Setting(value = "How many copies of the model run, each on its own nodes.", byDefault = "1")
        int replicas,
    @Setting("The model's nodes, divided among its replicas. Default: chosen by available memory.")
        List<String> nodes,
    @Setting("What the model is used for. Default: detected from its files.") Optional<Task> task,
    @Setting(
            value =
                "`on-demand` loads the model on request, and may unload other on-demand models.",
            byDefault = "always")
        Load load,
    @Setting("Unloads an on-demand model after this long with no request, such as 30m or 2h.")
        Optional<String> idle,
    @Setting("The total memory that each replica takes across its nodes. Overrides the estimate.")
        Optional<Double> memoryGib) {

  private static final double MOST_GIB = 1 << 20;

  /** What a model is for. */
  public enum Task {
    CHAT,
    EMBEDDING,
    RERANK
  }

  /** When a model is loaded. */
  public enum Load {
    ALWAYS,
    ON_DEMAND
  }

  public ModelSettings {
    if (replicas < 1) {
      throw new InvalidSetting("replicas", "a model needs at least one", "Write 1 or more.");
    }
    if (Set.copyOf(nodes).size() < nodes.size() || nodes.size() % replicas != 0) {
      throw new InvalidSetting(
          "nodes",
          "these cannot be divided among " + replicas + " replica(s)",
          "Name each node once, and the same number of nodes for each replica.");
    }
    if (idle.isPresent() && load != Load.ON_DEMAND) {
      throw new InvalidSetting(
          "idle", "only an on-demand model is unloaded", "Add load: on-demand, or delete idle.");
    }
    if (!idle.orElse("1s").matches("[1-9]\\d{0,5} ?[smhd]")) {
      throw new InvalidSetting(
          "idle",
          Mistake.quote(idle.orElse("")) + " is not a duration",
          "Write it like 90s, 30m or 2h.");
    }
    if (!(memoryGib.orElse(1.0) > 0 && memoryGib.orElse(1.0) <= MOST_GIB)) {
      throw new InvalidSetting("memory-gib", "this is not a valid size", "Write it like 20.");
    }
  }

  static List<String> keys() {
    return Key.of(ModelSettings.class).stream().map(Key::name).toList();
  }

  /** Returns the scope of one of the model's servers. */
  public Scope server(
      String model, int replica, int number, List<String> on, long bytes, double share) {
    long idleSeconds =
        idle.map(text -> (text.endsWith("d") ? "P" : "PT") + text.replace(" ", ""))
            .map(text -> Duration.parse(text).toSeconds())
            .orElse(0L);
    String purpose = task.map(it -> it.name().toLowerCase(Locale.ROOT)).orElse("");
    return new Scope(
        model, replica, number, on, bytes, share, load == Load.ON_DEMAND, idleSeconds, purpose);
  }
}
