package dev.strixup.container;

import dev.strixup.serving.SettingChecks;
import dev.strixup.serving.flags.NamedFiles;

/** An item of {@code mounts}. A leading tilde is the SSH user's home folder. */
record Mount(String source, String destination) {
  static Mount parse(String text) {
    SettingChecks.require(
        text.matches("~?/[^:\\p{Cntrl}]+(:/[^:\\p{Cntrl}]+)?"),
        "mounts",
        "\"" + text + "\" is not PATH or PATH:INSIDE",
        "Write absolute paths, like /srv/weights or ~/weights:/models. Mounts are read-only.");
    String[] paths = text.split(":", 2);
    return new Mount(paths[0], paths[paths.length - 1]);
  }

  Mount from(String home) {
    return new Mount(expand(source, home), expand(destination, home));
  }

  String option() {
    return NamedFiles.bind(source, destination, false);
  }

  private static String expand(String path, String home) {
    return path.startsWith("~") ? home + path.substring(1) : path;
  }
}
