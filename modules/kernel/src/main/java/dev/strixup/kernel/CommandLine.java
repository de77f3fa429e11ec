package dev.strixup.kernel;

import java.util.ArrayList;
import java.util.List;

/** The kernel's arguments as whole words: {@code amd_iommu=pt} does not match {@code iommu=pt}. */
record CommandLine(List<String> words) {
  CommandLine {
    words = List.copyOf(words);
  }

  /** Splits as the kernel does: quotes keep spaces, and what follows {@code --} is for init. */
  static CommandLine parse(String text) {
    List<String> words = new ArrayList<>();
    StringBuilder word = new StringBuilder();
    boolean quoted = false;
    for (int i = 0; i <= text.length(); i++) {
      if (i == text.length() || (!quoted && Character.isWhitespace(text.charAt(i)))) {
        if (!word.isEmpty()) {
          words.add(word.toString());
        }
        word.setLength(0);
      } else if (text.charAt(i) == '"') {
        quoted = !quoted;
      } else {
        word.append(text.charAt(i));
      }
    }
    return new CommandLine(words.stream().takeWhile(each -> !each.equals("--")).toList());
  }

  static String key(String word) {
    return word.split("=", 2)[0];
  }

  /** The words that set a key, in order. */
  List<String> setting(String key) {
    return words.stream().filter(word -> key(word).equals(key)).toList();
  }

  @Override
  public String toString() {
    return String.join(" ", words);
  }
}
