package dev.strixup.ssh;

import static java.util.Objects.requireNonNullElse;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A parsed {@code [user@]host[:port]}. An IPv6 address needs brackets only if a port follows.
 *
 * @param user empty if not given
 * @param port 0 if not given
 */
public record Destination(String user, String host, int port) {
  private static final Pattern FORM =
      Pattern.compile(
          "(?:(?<user>[\\w][\\w.@\\\\-]*)@)?"
              + "(?:(?<bare>[\\p{XDigit}.]*:[\\p{XDigit}.]*:[\\p{XDigit}:.]*(?:%[\\w.-]+)?)"
              + "|(?:\\[(?<bracketed>[\\p{XDigit}:.]+(?:%[\\w.-]+)?)]|(?<name>\\w[\\w.+-]*))"
              + "(?::(?<port>\\d{1,5}))?)");

  /**
   * Returns empty if the text has another form, so a destination is never mistaken for an option.
   */
  public static Optional<Destination> parse(String text) {
    Matcher parts = FORM.matcher(text.replaceFirst("^ssh://", ""));
    if (text.length() > 320 || !parts.matches()) {
      return Optional.empty();
    }
    String host =
        requireNonNullElse(
            parts.group("name"), parts.group(parts.group("bare") == null ? "bracketed" : "bare"));
    String digits = parts.group("port");
    int port = digits == null ? 0 : Integer.parseInt(digits);
    return digits != null && (port == 0 || port > 65535)
        ? Optional.empty()
        : Optional.of(new Destination(requireNonNullElse(parts.group("user"), ""), host, port));
  }

  /** The last arguments of an OpenSSH command. */
  public List<String> arguments() {
    List<String> words = new ArrayList<>();
    if (!user.isEmpty()) {
      words.addAll(List.of("-o", "User=" + user));
    }
    if (port != 0) {
      words.addAll(List.of("-p", Integer.toString(port)));
    }
    words.add(host);
    return words;
  }

  @Override
  public String toString() {
    String address = port != 0 && host.contains(":") ? "[" + host + "]" : host;
    return (user.isEmpty() ? "" : user + "@") + address + (port == 0 ? "" : ":" + port);
  }
}
