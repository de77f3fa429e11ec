package dev.strixup.host;

import dev.strixup.toolkit.BatchRead;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The public details of a node's SSH setup: how to log in to it, and the keys that identify it.
 *
 * @param formerKey the key that the node logs in with until its peers accept {@code userKey}
 */
record SshIdentity(
    String user, String port, String userKey, String hostKey, Optional<String> formerKey) {
  static final String HOST_KEYS = "/etc/ssh/ssh_host_*_key.pub";

  private static final Pattern KEY = Pattern.compile("([\\w@.-]+ [A-Za-z0-9+/]+={0,2})( .*)?");

  /** The type and the data of a .pub file, without the comment, which may hold anything. */
  static Optional<String> publicKey(String file) {
    Matcher matcher = KEY.matcher(file.strip());
    return matcher.matches() ? Optional.of(matcher.group(1)) : Optional.empty();
  }

  /** Returns the preferred key among the {@link #HOST_KEYS}. */
  static Optional<String> hostKey(BatchRead batch) {
    return Stream.of("ed25519", "ecdsa", "rsa")
        .flatMap(type -> publicKey(batch.text(HOST_KEYS.replace("*", type))).stream())
        .findFirst();
  }

  static SshIdentity fromFact(String fact) {
    String[] fields = fact.split(",");
    return new SshIdentity(
        fields[0], fields[1], fields[2], fields[3], Stream.of(fields).skip(4).findFirst());
  }

  String toFact() {
    return String.join(",", user, port, userKey, hostKey)
        + formerKey.map(key -> "," + key).orElse("");
  }
}
