package dev.strixup.toolkit;

import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * A node's distribution.
 *
 * @param version as text, such as 24.04; blank on a rolling release
 * @param like the distributions it derives from
 */
public record OsRelease(String id, String version, List<String> like, String name) {
  public static final String PATH = "/etc/os-release";

  public static OsRelease parse(String text) {
    Fields fields = Fields.parse(text, '=');
    String name = fields.get("PRETTY_NAME");
    return new OsRelease(
        fields.get("ID"),
        fields.get("VERSION_ID"),
        Arrays.stream(fields.get("ID_LIKE").split("\\s+")).filter(id -> !id.isEmpty()).toList(),
        name.isEmpty() ? "an unnamed system" : name);
  }

  /** How the system installs software, if it descends from Fedora or Debian. */
  public Optional<Packages> packages() {
    return Stream.concat(Stream.of(id), like.stream())
        .flatMap(
            ancestor ->
                switch (ancestor) {
                  case "fedora" -> Stream.of(Packages.DNF);
                  case "debian", "ubuntu" -> Stream.of(Packages.APT);
                  default -> Stream.<Packages>empty();
                })
        .findFirst();
  }
}
