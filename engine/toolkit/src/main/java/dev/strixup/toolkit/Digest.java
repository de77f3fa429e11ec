package dev.strixup.toolkit;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import java.util.List;

/** SHA-256, as {@code sha256sum} prints it. */
public final class Digest {
  private Digest() {}

  public static String sha256(String text) {
    try {
      return HexFormat.of()
          .formatHex(MessageDigest.getInstance("SHA-256").digest(text.getBytes(UTF_8)));
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException("Every JRE has SHA-256", e);
    }
  }

  /** A short hash of a list of inputs, which changes when any input does. */
  public static String ofInputs(List<String> inputs) {
    return sha256(String.join("\0", inputs)).substring(0, 16);
  }
}
