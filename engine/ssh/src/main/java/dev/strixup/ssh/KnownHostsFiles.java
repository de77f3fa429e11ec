package dev.strixup.ssh;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.security.GeneralSecurityException;
import java.security.SecureRandom;
import java.util.Base64;
import java.util.regex.Matcher;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;

/** A host's entries in the user's known_hosts files. */
public final class KnownHostsFiles {
  private KnownHostsFiles() {}

  /** Adds a key, given as type and base 64, to the user's first file. */
  public static void trust(Endpoint endpoint, String key) throws IOException {
    Path file = Path.of(endpoint.knownHostsFiles().get(0));
    if (Files.notExists(file.getParent())) {
      Files.createDirectories(
          file.getParent(),
          PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
    }
    String before = Files.exists(file) ? new String(Files.readAllBytes(file), UTF_8) : "";
    String name = endpoint.hashKnownHosts() ? hashed(endpoint.knownAs()) : endpoint.knownAs();
    Files.writeString(
        file,
        (before.isEmpty() || before.endsWith("\n") ? "" : "\n") + name + " " + key + "\n",
        StandardOpenOption.CREATE,
        StandardOpenOption.APPEND);
  }

  /**
   * The entries that OpenSSH would use, as a file for JSch. {@code ssh-keygen} does the matching,
   * since it knows hashes, patterns and negations; each entry is then listed under the plain name.
   */
  static String entries(Endpoint endpoint) {
    String found = lookUp(endpoint, endpoint.knownAs());
    // OpenSSH accepts a key listed without the port, if none is listed with it.
    boolean hasPort = endpoint.knownAs().startsWith("[");
    return found.isEmpty() && hasPort ? lookUp(endpoint, endpoint.host()) : found;
  }

  private static String lookUp(Endpoint endpoint, String name) {
    return endpoint.knownHostsFiles().stream()
        .filter(file -> Files.isRegularFile(Path.of(file)))
        .flatMap(file -> LocalProgram.run("ssh-keygen", "-F", name, "-f", file).stdout().lines())
        .filter(line -> !line.isBlank() && !line.startsWith("#"))
        .map(
            line ->
                line.strip()
                    .replaceFirst(
                        "^(@\\S+\\s+)?\\S+", "$1" + Matcher.quoteReplacement(endpoint.knownAs())))
        .map(line -> line + "\n")
        .collect(joining());
  }

  private static String hashed(String name) {
    byte[] salt = new byte[20];
    new SecureRandom().nextBytes(salt);
    try {
      Mac mac = Mac.getInstance("HmacSHA1");
      mac.init(new SecretKeySpec(salt, "HmacSHA1"));
      Base64.Encoder base64 = Base64.getEncoder();
      return "|1|%s|%s"
          .formatted(
              base64.encodeToString(salt),
              base64.encodeToString(mac.doFinal(name.getBytes(UTF_8))));
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException("Every JRE has HmacSHA1", e);
    }
  }
}
