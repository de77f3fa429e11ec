package dev.strixup.containers;

import static java.util.stream.Collectors.joining;

import dev.strixup.api.Change;
import dev.strixup.api.Node;
import dev.strixup.api.Removal;
import dev.strixup.toolkit.Digest;
import dev.strixup.toolkit.NodeFiles;
import java.util.List;
import java.util.Optional;

/** The text of systemd units, and of other files that must be recognised without their inputs. */
final class UnitFile {
  private UnitFile() {}

  /** A command line in which systemd expands nothing. */
  static String commandLine(List<String> words) {
    return words.stream().map(UnitFile::quote).collect(joining(" \\\n  "));
  }

  /** Adds a first line with a checksum, so that an edit can be detected later. */
  static String signed(String text) {
    return "# Written by strixup, which replaces edits. Checksum %s\n%s"
        .formatted(Digest.ofInputs(List.of(text)), text);
  }

  /** Whether a signed file is as some release of strixup wrote it. */
  static boolean isIntact(String text) {
    return text.equals(signed(text.substring(text.indexOf('\n') + 1)));
  }

  /** Deletes a signed file, unless it was edited. */
  static Removal removal(Node node, NodeFiles files, String path) {
    Optional<String> found = files.read(node, path);
    if (found.isEmpty()) {
      return Removal.of(List.of());
    }
    String text = found.get();
    String shown = path.startsWith("/") ? path : "~/" + path;
    return isIntact(text)
        ? Removal.of(List.of(Change.of("Delete " + shown, files.delete(path))))
        : Removal.of(List.of()).leaving(shown + ", which was edited");
  }

  private static String quote(String word) {
    if (word.matches("[\\w+=:,./-][\\w@+=:,./-]*")) {
      return word;
    }
    StringBuilder quoted = new StringBuilder("\"");
    for (int i = 0; i < word.length(); i++) {
      char letter = word.charAt(i);
      switch (letter) {
        case '"', '\\' -> quoted.append('\\').append(letter);
        case '%', '$' -> quoted.append(letter).append(letter);
        default ->
            quoted.append(
                letter < ' ' || letter == 127
                    ? "\\x%02x".formatted((int) letter)
                    : String.valueOf(letter));
      }
    }
    return quoted.append('"').toString();
  }
}
