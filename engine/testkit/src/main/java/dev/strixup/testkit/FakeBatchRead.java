package dev.strixup.testkit;

import dev.strixup.api.Command;
import dev.strixup.api.Output;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.regex.Pattern;

/** Answers the toolkit's {@code BatchRead}. A link is a file that holds its target's name. */
final class FakeBatchRead {
  private FakeBatchRead() {}

  static void install(FakeNode node) {
    node.on("batch-read.sh", command -> answer(node, command));
  }

  private static Output answer(FakeNode node, Command request) {
    List<String> words = request.arguments();
    StringBuilder stdout = new StringBuilder();
    StringBuilder stderr = new StringBuilder();
    int next = 2 + Integer.parseInt(words.get(1));
    for (String pattern : words.subList(2, next)) {
      matches(node, pattern)
          .forEach((path, text) -> stdout.append(path).append('\037').append(text).append('\035'));
    }
    stdout.append('\036');
    while (next < words.size()) {
      int end = next + 1 + Integer.parseInt(words.get(next));
      List<String> call = words.subList(next + 1, end);
      boolean script = call.size() > 3 && call.subList(0, 2).equals(List.of("bash", "-c"));
      Command command = Command.of(script ? call.subList(3, call.size()) : call);
      Output output = node.execute(request.root() ? command.asRoot() : command);
      stdout.append(output.stdout()).append('\036').append(output.exitCode()).append('\036');
      stderr.append(output.stderr()).append('\036');
      next = end;
    }
    return new Output(0, stdout.toString(), stderr.toString());
  }

  /** The files that match, and the folders, which exist because of the files in them. */
  private static SortedMap<String, String> matches(FakeNode node, String pattern) {
    Pattern glob =
        Pattern.compile("(" + Pattern.quote(pattern).replace("*", "\\E[^/]*\\Q") + ")(/.*)?");
    SortedMap<String, String> found = new TreeMap<>();
    node.files().keySet().stream()
        .map(glob::matcher)
        .filter(matcher -> matcher.matches())
        .map(matcher -> matcher.group(1))
        .forEach(path -> found.put(path, node.files().getOrDefault(path, "")));
    return found;
  }
}
