package dev.strixup.toolkit;

import dev.strixup.api.Change;
import dev.strixup.api.Command;
import dev.strixup.api.Node;
import dev.strixup.api.Output;
import dev.strixup.api.Problem;
import dev.strixup.api.StepFailure;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.regex.Pattern;

/** Many small files and the output of several commands, read from a node in one round trip. */
public final class BatchRead {
  private static final String END_OF_FILE = "\035";
  private static final String END_OF_PART = "\036";
  private static final String END_OF_PATH = "\037";

  private final Node node;
  private final SortedMap<String, String> files = new TreeMap<>();
  private final Map<List<String>, Output> outputs = new HashMap<>();

  private BatchRead(Node node) {
    this.node = node;
  }

  /**
   * Reads as the SSH user.
   *
   * @param patterns paths, in which {@code *} matches any part of a name
   * @param commands read-only commands that take no input
   */
  public static BatchRead of(Node node, List<String> patterns, Command... commands) {
    return take(node, request(patterns, commands), commands);
  }

  /** Like {@link #of}, but reads every file and runs every command as root. */
  public static BatchRead asRoot(Node node, List<String> patterns, Command... commands) {
    return take(node, request(patterns, commands).asRoot(), commands);
  }

  /** A file's text without the white space around it, or the name of a linked folder. */
  public Optional<String> file(String path) {
    return Optional.ofNullable(files.get(path)).map(String::strip);
  }

  /** Like {@link #file}, but blank for a file that is not there. */
  public String text(String path) {
    return file(path).orElse("");
  }

  /** The integer in a file, if the file contains one. */
  public OptionalLong number(String path) {
    String text = text(path);
    return text.matches("-?\\d{1,18}")
        ? OptionalLong.of(Long.parseLong(text))
        : OptionalLong.empty();
  }

  /** The paths found that match a pattern, in order. */
  public List<String> paths(String pattern) {
    Pattern matching = Pattern.compile(Pattern.quote(pattern).replace("*", "\\E[^/]*\\Q"));
    return files.keySet().stream().filter(matching.asMatchPredicate()).toList();
  }

  public Output output(Command command) {
    Output output = outputs.get(command.arguments());
    if (output == null) {
      throw new IllegalArgumentException("This batch read did not include the command " + command);
    }
    return output;
  }

  /** The standard output of a command that must have succeeded. */
  public String read(Command command) {
    Output output = output(command);
    if (!output.ok()) {
      throw new StepFailure(
          new Problem(
              command.arguments().get(0) + " failed with exit code " + output.exitCode(),
              ("$ " + command + "\n" + output.tail()).strip(),
              "Fix the cause that the command's output names, then try again."));
    }
    return output.stdout();
  }

  /**
   * Returns the change that would write a file that this batch has read. If the text is already
   * correct, this needs no further command.
   */
  public Optional<Change> drift(ManagedFile file) {
    return file.text().equals(files.get(file.path())) ? Optional.empty() : file.drift(node);
  }

  private static Command request(List<String> patterns, Command... commands) {
    List<String> words = new ArrayList<>();
    words.add(String.valueOf(patterns.size()));
    words.addAll(patterns);
    for (Command command : commands) {
      words.add(String.valueOf(command.executable().size()));
      words.addAll(command.executable());
    }
    return Command.script(BatchRead.class, "batch-read.sh").with(words);
  }

  private static BatchRead take(Node node, Command request, Command... commands) {
    Output all = node.probe(request);
    String[] parts = all.stdout().split(END_OF_PART, -1);
    String[] errors = all.stderr().split(END_OF_PART, -1);
    if (!all.ok() || parts.length != 2 * commands.length + 2 || errors.length < commands.length) {
      int reached = Math.max(0, parts.length - 2) / 2;
      throw new StepFailure(
          new Problem(
              "Reading from the node stopped with exit code " + all.exitCode(),
              (parts.length > 1 && reached < commands.length ? "$ " + commands[reached] + "\n" : "")
                  + all.stderr().replace(END_OF_PART, "").strip(),
              "See whether the node is overloaded or the command hangs there, then try again."));
    }
    BatchRead batch = new BatchRead(node);
    for (String entry : parts[0].split(END_OF_FILE)) {
      String[] pathAndText = entry.split(END_OF_PATH, 2);
      if (pathAndText.length == 2) {
        batch.files.put(pathAndText[0], pathAndText[1]);
      }
    }
    for (int i = 0; i < commands.length; i++) {
      batch.outputs.put(
          commands[i].arguments(),
          new Output(Integer.parseInt(parts[2 * i + 2]), parts[2 * i + 1], errors[i]));
    }
    return batch;
  }
}
