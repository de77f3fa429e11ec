package dev.strixup.host;

import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The public side of a node's SSH: how to log in there, and the keys by which it is known. */
record SshIdentity(String user, String port, String userKey, String hostKey) {
  private static final Pattern KEY = Pattern.compile("([\\w@.-]+ [A-Za-z0-9+/]+={0,2})( .*)?");

  /** The type and the data of a .pub file, without the comment, which may hold anything. */
  static Optional<String> publicKey(String file) {
    Matcher matcher = KEY.matcher(file.strip());
    return matcher.matches() ? Optional.of(matcher.group(1)) : Optional.empty();
  }

  static SshIdentity fromFact(String fact) {
    String[] fields = fact.split(",");
    return new SshIdentity(fields[0], fields[1], fields[2], fields[3]);
  }

  String toFact() {
    return String.join(",", user, port, userKey, hostKey);
  }
}
