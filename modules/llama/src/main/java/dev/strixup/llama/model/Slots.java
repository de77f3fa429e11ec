package dev.strixup.llama.model;

import dev.strixup.llama.settings.Flags;
import java.util.List;
import java.util.Optional;

/**
 * The requests that the server works on at once.
 *
 * @param unified whether each may use the whole context; otherwise they divide it
 */
record Slots(int count, boolean unified) {
  static Slots of(List<String> flags) {
    boolean unified = Flags.options(flags).stream().anyMatch(f -> f.matches("-kvu|--kv-unified"));
    return asked(flags).map(count -> new Slots(count, unified)).orElse(new Slots(4, true));
  }

  static Optional<Integer> asked(List<String> flags) {
    return Flags.value(flags, "-np", "--parallel")
        .filter(count -> count.matches("[1-9]\\d{0,3}"))
        .map(Integer::valueOf);
  }

  /** Returns the number of shares that the context is divided into. */
  int shares() {
    return unified ? 1 : count;
  }
}
