package dev.strixup.llama.model;

import dev.strixup.serving.ModelFile;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * One form of a model's weights: a GGUF file, or the parts of a split one.
 *
 * @param path the common prefix of the parts' names
 * @param parts the files, in order
 */
record Quantisation(String path, List<ModelFile> parts) {
  private static final Pattern FILE = Pattern.compile("(.*?)(?:-\\d{5}-of-(\\d{5}))?\\.gguf");
  private static final Pattern LABEL =
      Pattern.compile("(?i)(?:.*?[-._])??((?:UD-)?(?:[IT]?Q\\d|MXFP\\d|B?FP?(?:16|32))\\w*)");

  /** llama.cpp treats a file with one of these markers in its name as a draft model. */
  private static final Pattern DRAFT = Pattern.compile("(mtp|dflash|eagle3|dspark)-");

  /**
   * Returns the quantisations among a folder's files, smallest first, without speculation drafts.
   */
  static List<Quantisation> among(List<ModelFile> files) {
    List<Quantisation> all = withDrafts(files);
    List<Quantisation> plain = all.stream().filter(each -> !each.draftMark().find()).toList();
    // Full models that include their speculation layers may all have a draft marker in their names.
    return plain.isEmpty()
        ? all.stream().filter(each -> !each.draftMark().lookingAt()).toList()
        : plain;
  }

  static List<Quantisation> withDrafts(List<ModelFile> files) {
    Map<String, List<ModelFile>> byPath = new TreeMap<>();
    for (ModelFile file : files.stream().sorted(Comparator.comparing(ModelFile::name)).toList()) {
      Matcher name = FILE.matcher(file.name());
      boolean calibration = file.name().matches("(?i)(.*/)?imatrix[^/]*|.*imatrix\\.gguf");
      if (name.matches() && !isProjector(file) && !calibration) {
        byPath.computeIfAbsent(name.group(1), path -> new ArrayList<>()).add(file);
      }
    }
    return byPath.entrySet().stream()
        .map(each -> new Quantisation(each.getKey(), each.getValue()))
        .sorted(Comparator.comparing(Quantisation::bytes))
        .toList();
  }

  /**
   * Returns the quantisations that match the user's word, by the strictest rule that matches any.
   */
  static List<Quantisation> called(String word, List<Quantisation> all) {
    String ending = "(?i).*[-._]" + Pattern.quote(word);
    return Stream.<Predicate<Quantisation>>of(
            each -> word.isEmpty() || each.path.equals(word),
            each -> each.label().equalsIgnoreCase(word) || each.stem().equalsIgnoreCase(word),
            each -> each.stem().matches(ending))
        .map(match -> all.stream().filter(match).toList())
        .filter(found -> !found.isEmpty())
        .findFirst()
        .orElse(List.of());
  }

  static boolean isProjector(ModelFile file) {
    return file.name().matches("(?i).*mmproj[^/]*\\.gguf");
  }

  /** Returns the shortest name that selects only this quantisation. */
  String nameAmong(List<Quantisation> all) {
    return Stream.of(label(), stem())
        .filter(word -> called(word, all).equals(List.of(this)))
        .findFirst()
        .orElse(path);
  }

  long bytes() {
    return parts.stream().mapToLong(ModelFile::size).sum();
  }

  /** Returns the number of parts that the file names declare. */
  int announced() {
    Matcher name = FILE.matcher(parts.get(0).name());
    return name.matches() && name.group(2) != null ? Integer.parseInt(name.group(2)) : 1;
  }

  boolean isWhole() {
    return parts.size() == announced();
  }

  private Matcher draftMark() {
    return DRAFT.matcher(stem());
  }

  private String stem() {
    return path.substring(path.lastIndexOf('/') + 1);
  }

  private String label() {
    Matcher label = LABEL.matcher(stem());
    return label.matches() ? label.group(1) : stem();
  }
}
