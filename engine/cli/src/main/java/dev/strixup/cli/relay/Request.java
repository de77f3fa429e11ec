package dev.strixup.cli.relay;

import dev.strixup.cli.view.Terminal;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * A command, with all the context that it would have in its own process.
 *
 * @param folder the working folder
 */
public record Request(
    Path installation,
    Path folder,
    Terminal.Screen screen,
    List<String> arguments,
    Map<String, String> environment) {
  private static final int FIRST_ARGUMENT = 7;

  List<String> words() {
    List<String> words = new ArrayList<>();
    for (Object each :
        List.of(
            installation,
            folder,
            screen.rows(),
            screen.columns(),
            screen.keyboard(),
            screen.colour(),
            arguments.size())) {
      words.add(each.toString());
    }
    words.addAll(arguments);
    for (Map.Entry<String, String> variable : environment.entrySet()) {
      words.add(variable.getKey());
      words.add(variable.getValue());
    }
    return words;
  }

  static Request of(List<String> words) {
    int firstVariable = FIRST_ARGUMENT + Integer.parseInt(words.get(FIRST_ARGUMENT - 1));
    Map<String, String> environment = new HashMap<>();
    for (int at = firstVariable; at < words.size(); at += 2) {
      environment.put(words.get(at), words.get(at + 1));
    }
    return new Request(
        Path.of(words.get(0)),
        Path.of(words.get(1)),
        new Terminal.Screen(
            Integer.parseInt(words.get(2)),
            Integer.parseInt(words.get(3)),
            Boolean.parseBoolean(words.get(4)),
            Boolean.parseBoolean(words.get(5))),
        words.subList(FIRST_ARGUMENT, firstVariable),
        environment);
  }

  /** Omits the environment, which may hold secrets. */
  @Override
  public String toString() {
    return String.join(" ", arguments);
  }
}
