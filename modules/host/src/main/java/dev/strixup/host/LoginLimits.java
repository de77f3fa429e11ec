package dev.strixup.host;

import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Interprets limits files as pam_limits does: a line for the user overrides one for {@code *}, and
 * the last matching line wins.
 */
final class LoginLimits {
  private LoginLimits() {}

  /** Whether the files, in the order read, lift both the soft and the hard memlock limit. */
  static boolean lift(List<String> files, String user) {
    List<String[]> rules =
        files.stream()
            .flatMap(String::lines)
            .map(line -> line.split("#", 2)[0].strip().split("\\s+"))
            .filter(fields -> fields.length == 4 && fields[2].equals("memlock"))
            .toList();
    return Stream.of("soft", "hard")
        .map(
            kind ->
                last(rules, user, kind)
                    // Debian's pam_limits does not apply the wildcard to root.
                    .or(() -> user.equals("root") ? Optional.empty() : last(rules, "*", kind))
                    .orElse(""))
        .allMatch(List.of("unlimited", "infinity", "-1")::contains);
  }

  private static Optional<String> last(List<String[]> rules, String domain, String kind) {
    return rules.stream()
        .filter(fields -> fields[0].equals(domain) && List.of(kind, "-").contains(fields[1]))
        .map(fields -> fields[3])
        .reduce((first, second) -> second);
  }
}
