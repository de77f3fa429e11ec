package dev.strixup.testkit;

import static java.util.stream.Collectors.joining;

import dev.strixup.api.Command;
import java.util.Map;
import java.util.stream.Stream;

/** The file commands of a fake node. */
final class FakeFiles {
  private FakeFiles() {}

  static void install(FakeNode node, Map<String, String> modes) {
    Map<String, String> files = node.files();
    node.on(
        "read-file.sh",
        command -> {
          String path = command.arguments().get(1);
          return files.containsKey(path)
              ? Program.prints(modes.getOrDefault(path, "644") + "\n" + files.get(path))
              : Program.fails(44, "");
        });
    node.on(
        "write-file.sh",
        command -> {
          String path = command.arguments().get(1);
          if (!command.root() && path.matches("/(etc|usr|var|boot)/.*")) {
            return Program.fails(1, path + ": Permission denied");
          }
          files.put(path, command.input());
          modes.put(path, command.arguments().get(2));
          return Program.prints("");
        });
    node.on(
        "cat",
        command ->
            operands(command).allMatch(files::containsKey)
                ? Program.prints(operands(command).map(files::get).collect(joining()))
                : Program.fails(1, "cat: No such file or directory"));
    node.on(
        "rm",
        command -> {
          for (String path : operands(command).toList()) {
            files.keySet().removeIf(file -> within(file, path));
            modes.keySet().removeIf(file -> within(file, path));
          }
          return Program.prints("");
        });
    node.on(
        "test",
        command ->
            operands(command)
                    .allMatch(path -> files.keySet().stream().anyMatch(file -> within(file, path)))
                ? Program.prints("")
                : Program.fails(1, ""));
  }

  private static boolean within(String file, String path) {
    return file.equals(path) || file.startsWith(path + "/");
  }

  private static Stream<String> operands(Command command) {
    return command.arguments().stream().skip(1).filter(argument -> !argument.startsWith("-"));
  }
}
