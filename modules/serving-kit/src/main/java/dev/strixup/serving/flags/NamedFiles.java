package dev.strixup.serving.flags;

import dev.strixup.api.Command;
import dev.strixup.api.Node;
import dev.strixup.containers.Container;
import dev.strixup.toolkit.Digest;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The files and folders on the head that flags name, such as a chat template or a draft model. Each
 * is mounted at the same path in the server's container. A path that the head lacks is assumed to
 * be in the image.
 */
public final class NamedFiles {
  /**
   * Matches a path inside a value: in a list, after {@code NAME=}, before {@code :SCALE}, or in
   * JSON.
   */
  private static final Pattern WITHIN =
      Pattern.compile("(?:^|[=,\"])(~?/[^,\"]*?)(?=:-?[\\d.]+(?:,|$)|[,\"]|$)");

  /**
   * Mounting these folders would hide the image's own, or expose far more than the server was asked
   * to read.
   */
  private static final Pattern SYSTEM_FOLDER =
      Pattern.compile(
          "/(home|opt|root|tmp|var)?|/(s?bin|dev|etc|lib(32|64)?|proc|run(?!/media/)|sys|strixup|usr)(/.*)?");

  /** Matches a relative file name, which can refer only to a file in the image. */
  private static final Predicate<String> RELATIVE_FILE =
      Pattern.compile("[\\w./-]+\\.(gguf|jinja|json|gbnf|ya?ml)").asMatchPredicate();

  /** The options whose values are labels, even if they look like file names. */
  private static final String LABELS = "-a|--alias|--tags|--served-model-name|-hf.*|--hf-file.*";

  /** A line from named-files.sh. */
  private record Mount(String question, String stamp, String source, String destination) {
    static Optional<Mount> parse(String line) {
      return Optional.of(line.split("\t"))
          .filter(fields -> fields.length == 4)
          .map(fields -> new Mount(fields[0], fields[1], fields[2], fields[3]));
    }

    boolean writable() {
      return question.startsWith("w:");
    }

    /**
     * A single file may be mounted from anywhere. Only folders, whose stamp is "-", are restricted.
     */
    boolean isAllowed(String home) {
      return !stamp.equals("-")
          || Stream.of(source, destination)
              .noneMatch(
                  path ->
                      SYSTEM_FOLDER.matcher(path).matches() || (home + "/").startsWith(path + "/"));
    }
  }

  private final List<String> flags = new ArrayList<>();
  private final List<String> namingNothing = new ArrayList<>();
  private final List<Flag> naming = new ArrayList<>();
  private final List<String> absent = new ArrayList<>();
  private final List<String> unanswered = new ArrayList<>();
  private final List<String> unwritable = new ArrayList<>();
  private final SortedMap<String, Mount> mounts = new TreeMap<>();

  private final List<String> listing;

  private NamedFiles(List<String> listing) {
    this.listing = List.copyOf(listing);
  }

  /**
   * Looks up the paths on the head. The server may write only to the paths of options that match
   * {@code writers}.
   */
  public static NamedFiles on(Node head, List<String> words, String writers) {
    List<String> asked =
        Flag.among(words).stream().flatMap(flag -> questions(flag, writers)).toList();
    List<String> lines =
        asked.isEmpty()
            ? List.of("")
            : head.read(Command.script(NamedFiles.class, "named-files.sh").with(asked))
                .lines()
                .toList();
    return asListed(lines, words, writers);
  }

  /** Like {@link #on}, but uses an earlier {@link #listing} instead of the head's current files. */
  public static NamedFiles asListed(List<String> lines, List<String> words, String writers) {
    String home = lines.get(0);
    List<Mount> found =
        new ArrayList<>(lines.stream().flatMap(line -> Mount.parse(line).stream()).toList());
    // If a folder may not be mounted, the files that it links to are not mounted either.
    for (Mount mount : List.copyOf(found)) {
      if (!mount.isAllowed(home)) {
        found.removeIf(other -> other.question().equals(mount.question()));
      }
    }
    NamedFiles files = new NamedFiles(lines);
    for (Flag flag : Flag.among(words)) {
      List<String> own = questions(flag, writers).toList();
      files.add(
          flag, own, found.stream().filter(each -> own.contains(each.question())).toList(), home);
    }
    return files;
  }

  /** A mount for {@code podman run}, which reads the option as a line of CSV. */
  public static String bind(String source, String destination, boolean writable) {
    return "--mount=type=bind,%s,%s%s"
        .formatted(
            field("source=" + source),
            field("destination=" + destination),
            writable ? "" : ",readonly");
  }

  /** Returns the output of named-files.sh on the head. */
  public List<String> listing() {
    return listing;
  }

  /** Whether a flag names a path that the head lacks. */
  public boolean lacksAny() {
    return !unanswered.isEmpty();
  }

  /** The paths that the head had earlier and now lacks. */
  public List<String> goneSince(NamedFiles earlier) {
    return unanswered.stream()
        .filter(
            question ->
                earlier.mounts.values().stream().map(Mount::question).anyMatch(question::equals))
        .map(question -> question.substring(2))
        .toList();
  }

  /** Returns the flags' words, with each path's tilde expanded to the head's home folder. */
  public List<String> flags() {
    return List.copyOf(flags);
  }

  /** The flags that name something on the head. */
  public List<Flag> naming() {
    return List.copyOf(naming);
  }

  /** The words of all other flags. */
  public List<String> flagsThatNameNothing() {
    return List.copyOf(namingNothing);
  }

  /**
   * Returns the options for podman. The label changes when a file is edited, which restarts the
   * server. The server reads these files only when it starts.
   */
  public List<String> options() {
    List<String> options = new ArrayList<>();
    mounts.forEach((path, mount) -> options.add(bind(mount.source(), path, mount.writable())));
    if (!mounts.isEmpty()) {
      List<String> stamps = mounts.values().stream().map(Mount::stamp).toList();
      options.add("--label=strixup.files=" + Digest.ofInputs(stamps));
    }
    return options;
  }

  /**
   * Prepares a rehearsal's container. It cannot write to the user's folders, and it looks in the
   * image for the files that the head lacks.
   */
  public Container rehearsedIn(Container container) {
    List<String> options = new ArrayList<>(options());
    mounts.forEach(
        (path, mount) -> {
          if (options.remove(bind(mount.source(), path, true))) {
            options.add("--mount=type=tmpfs," + field("destination=" + path));
          }
        });
    return container
        .with(options.toArray(String[]::new))
        .env(absent.isEmpty() ? Map.of() : Map.of("STRIXUP_FILES", String.join("\n", absent)))
        .env(unwritable.isEmpty() ? Map.of() : Map.of("STRIXUP_UNWRITABLE", unwritable.get(0)));
  }

  private void add(Flag flag, List<String> questions, List<Mount> found, String home) {
    List<String> words = new ArrayList<>(flag.words());
    for (Mount mount : found) {
      mounts.merge(mount.destination(), mount, (first, later) -> first.writable() ? first : later);
      if (mount.question().startsWith("~", 2)) {
        String tilde = "(?<=^|[=,\"])~(?=" + Pattern.quote(mount.question().substring(3)) + ")";
        words.replaceAll(word -> word.replaceAll(tilde, Matcher.quoteReplacement(home)));
      }
    }
    flags.addAll(words);
    if (found.isEmpty()) {
      namingNothing.addAll(words);
    } else {
      naming.add(flag);
    }
    List<String> answered = found.stream().map(Mount::question).toList();
    questions.stream().filter(question -> !answered.contains(question)).forEach(unanswered::add);
    // A value without an extension may not be a path at all. If a path with a comma was found, its
    // parts are not missing files.
    if (answered.stream().noneMatch(question -> question.contains(","))) {
      questions.stream()
          .filter(question -> question.matches("r:[^,]*\\.[A-Za-z]\\w{0,11}"))
          .filter(question -> !answered.contains(question))
          .forEach(question -> absent.add(question.substring(2)));
    }
    if (!flag.is(LABELS) && questions.isEmpty()) {
      flag.values().stream().filter(RELATIVE_FILE).forEach(absent::add);
    }
    // The container has its own /tmp, which is good enough for scratch files.
    questions.stream()
        .filter(question -> question.matches("w:(?!/tmp/?$).*") && found.isEmpty())
        .forEach(question -> unwritable.add(question.substring(2)));
  }

  /**
   * Returns the candidates for named-files.sh to look up. Only the node can tell which of them are
   * paths.
   */
  private static Stream<String> questions(Flag flag, String writers) {
    String mode = flag.is(writers) ? "w:" : "r:";
    return flag.values().stream()
        .flatMap(
            value ->
                Stream.concat(
                    Stream.of(value), WITHIN.matcher(value).results().map(part -> part.group(1))))
        .filter(path -> path.matches("~?/\\P{Cntrl}*"))
        .distinct()
        .map(path -> mode + path);
  }

  private static String field(String text) {
    return '"' + text.replace("\"", "\"\"") + '"';
  }
}
