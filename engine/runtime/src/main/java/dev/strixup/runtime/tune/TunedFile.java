package dev.strixup.runtime.tune;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.strixup.runtime.BadInput;
import dev.strixup.runtime.CannotContinue;
import dev.strixup.runtime.cluster.ClusterFile;
import dev.strixup.runtime.cluster.ModuleContents;
import dev.strixup.runtime.settings.Keys;
import dev.strixup.runtime.settings.Mistake;
import dev.strixup.runtime.settings.SourceText;
import dev.strixup.runtime.settings.Value;
import dev.strixup.runtime.settings.YamlRewrite;
import dev.strixup.runtime.settings.YamlTree;
import dev.strixup.workflows.tune.Candidate;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.regex.Pattern;

/**
 * The cluster file as {@code tune} reads and writes it.
 *
 * @param model the model as the file currently describes it
 */
public record TunedFile(Path file, TunedModel model, SortedMap<String, ModuleContents> modules) {
  private static final int MOST_CANDIDATES = 50;
  private static final String EXAMPLE = "Write it like --try '{flags: -ub 1024}'.";

  /** Parses the candidates that the user has listed, and validates the cluster file with each. */
  public List<Candidate> candidates(List<String> typed) {
    if (typed.size() > MOST_CANDIDATES) {
      throw new BadInput("--try is given more than " + MOST_CANDIDATES + " times", "Give fewer.");
    }
    return typed.stream().map(this::candidate).distinct().toList();
  }

  /**
   * Writes the winner of a search into the file, and returns whether the file changed.
   *
   * @param searched the settings that the search started from
   */
  public boolean accept(Map<String, Object> searched, Candidate winner) {
    Map<String, Object> wanted = new TreeMap<>(searched);
    wanted.putAll(winner.settings());
    if (model.settings().equals(wanted)) {
      return false;
    }
    if (!model.settings().equals(searched)) {
      throw new CannotContinue(
          "The model's settings have been edited since the search, so nothing was written",
          "The winner was " + words(winner.settings()),
          "Make that change by hand, or run strixup tune again.");
    }
    try {
      YamlRewrite.rewrite(file, text -> with(text, winner.settings()));
    } catch (Mistake mistake) {
      throw mistake.in(file);
    }
    return true;
  }

  private Candidate candidate(String typed) {
    String option = "--try " + Mistake.quote(typed);
    Map<String, Object> settings = new TreeMap<>();
    try {
      if (!(YamlTree.parse(typed) instanceof Value.Fields map) || map.fields().isEmpty()) {
        throw new Mistake(0, "it holds no keys", EXAMPLE);
      }
      map.fields().forEach(field -> settings.put(key(field), field.value().plain()));
      check(with(SourceText.read(file), settings));
    } catch (Mistake mistake) {
      throw new BadInput(option + ": " + mistake.getMessage(), mistake.suggestion());
    }
    return new Candidate(0, words(settings), settings, "");
  }

  private String key(Value.Field field) {
    String key = Keys.of(field.key());
    List<String> path = model.path(key);
    String module = path.get(path.size() - 2);
    boolean shared =
        requireNonNull(modules.get(model.engine())).shares().stream()
            .anyMatch(it -> it.endsWith("." + key) && !isPerModel(it.split("\\.")[0]));
    if (field.value() instanceof Value.Nothing) {
      throw new Mistake(0, key + " has no value", EXAMPLE);
    }
    if (shared || (key.contains(".") && (module.equals(model.engine()) || !isPerModel(module)))) {
      throw new Mistake(0, key + " is not a setting of the model's server", EXAMPLE);
    }
    return key;
  }

  private boolean isPerModel(String module) {
    return modules.containsKey(module)
        && modules.get(module).withModels() == ModuleContents.WithModels.EACH;
  }

  /**
   * Validates the edited text. Errors omit the line number, because the user has never seen that
   * text.
   */
  private void check(String text) {
    try {
      ClusterFile.parse(file, text).check(modules);
    } catch (BadInput bad) {
      String place = Pattern.quote(file.toString()) + ":\\d+: ";
      throw new Mistake(
          0, String.valueOf(bad.getMessage()).replaceFirst(place, ""), bad.suggestion());
    }
  }

  private String with(String text, Map<String, Object> settings) {
    String edited = text;
    for (Map.Entry<String, Object> setting : settings.entrySet()) {
      edited = YamlRewrite.set(edited, model.path(setting.getKey()), setting.getValue());
    }
    return edited;
  }

  /** Formats settings on one line, much as they appear in a cluster file. */
  public static String words(Map<String, Object> settings) {
    return settings.entrySet().stream()
        .map(it -> it.getKey() + ": " + words(it.getValue()))
        .collect(joining(", "));
  }

  private static String words(Object value) {
    return value instanceof List<?> list && !list.isEmpty()
        ? list.stream().map(String::valueOf).collect(joining(" "))
        : value.toString();
  }
}
