package dev.strixup.cli.command;

import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.ToIntFunction;
import org.apache.commons.text.similarity.LevenshteinDistance;

/** Suggests a command for an unknown word, which may be another tool's name for it or a typo. */
final class Suggestions {
  private static final int MOST_SLIPS = 2;

  private static final Map<String, String> OTHER_WORDS =
      Map.ofEntries(
          Map.entry("init", "new create setup"),
          Map.entry("plan", "diff preview"),
          Map.entry("apply", "up start run serve deploy install"),
          Map.entry("status", "ps info show"),
          Map.entry("status --follow", "top htop monitor stats"),
          Map.entry("status --wait", "wait"),
          Map.entry("connect", "tunnel forward port-forward proxy url chat"),
          Map.entry("logs --follow", "tail"),
          Map.entry("models", "list ls"),
          Map.entry("watch", "alert notify"),
          Map.entry("upgrade", "update pull"),
          Map.entry("rollback", "undo revert downgrade"),
          Map.entry("restart", "reload"),
          Map.entry("restart --reboot", "reboot"),
          Map.entry("prune", "clean cleanup gc"),
          Map.entry("down", "stop kill"),
          Map.entry("down --power-off", "shutdown poweroff power-off halt off"),
          Map.entry("down --purge", "uninstall destroy remove delete purge reset"),
          Map.entry("doctor", "check diagnose health"),
          Map.entry("resume", "continue retry"),
          Map.entry("cancel", "abort"),
          Map.entry("--help", "help"),
          Map.entry("--version", "version"));

  private Suggestions() {}

  static Optional<String> forCommand(String typed, Collection<String> commands) {
    String word = typed.toLowerCase(Locale.ROOT);
    ToIntFunction<String> slips =
        command -> LevenshteinDistance.getDefaultInstance().apply(word, command);
    return OTHER_WORDS.entrySet().stream()
        .filter(meant -> List.of(meant.getValue().split(" ")).contains(word))
        .map(Map.Entry::getKey)
        .findFirst()
        .or(
            () ->
                commands.stream()
                    .filter(
                        command ->
                            slips.applyAsInt(command) <= Math.min(MOST_SLIPS, word.length() / 2)
                                || (word.length() > MOST_SLIPS
                                    && (word.startsWith(command) || command.startsWith(word))))
                    .min(Comparator.comparingInt(slips)));
  }
}
