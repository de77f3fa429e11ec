package dev.strixup.kernel.upgrade;

import dev.strixup.toolkit.Version;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Kernel releases, as {@code uname -r} prints them. */
final class Releases {
  private static final Pattern FLAVOUR = Pattern.compile("-[a-z].*");

  private Releases() {}

  /** Whether the release is safe to use unescaped in a shell script or a systemd unit. */
  static boolean isPlain(String release) {
    return release.matches("\\d[\\w.+~-]*");
  }

  /** The candidates that are newer than the running kernel, and of its flavour, such as oem. */
  static List<String> newestFirst(Stream<String> candidates, String running) {
    return candidates
        .filter(Releases::isPlain)
        .filter(release -> flavour(release).equals(flavour(running)))
        .filter(release -> isNewer(release, running))
        .distinct()
        .sorted((one, other) -> Boolean.compare(isNewer(other, one), isNewer(one, other)))
        .toList();
  }

  private static boolean isNewer(String release, String than) {
    return !Version.atLeast(number(than), number(release));
  }

  private static String number(String release) {
    return FLAVOUR.matcher(release).replaceFirst("");
  }

  private static String flavour(String release) {
    return release.substring(number(release).length());
  }
}
