package dev.strixup.runtime.trust;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.strixup.workflows.Facts;
import java.security.GeneralSecurityException;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import javax.crypto.Cipher;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.SecretKeySpec;

/**
 * Encrypts, with the owner's key, any fact that contains a secret's text, even by chance. Facts are
 * stored in the history, so they must not show a secret. They cannot be redacted, because steps use
 * their values.
 */
public record HiddenFacts(Signatures signatures) {
  private static final String MARK = "[hidden]";
  private static final int NONCE_BYTES = 12;
  private static final HexFormat HEX = HexFormat.of();

  /** Encrypts the value if it contains a secret. Equal values give equal results. */
  public String hide(String value, Secrets secrets) {
    return secrets.redact(value).equals(value) && !value.startsWith(MARK) ? value : hide(value);
  }

  /** Encrypts a value that is itself a secret. */
  public String hide(String value) {
    byte[] nonce = Arrays.copyOf(signatures.code("nonce", value), NONCE_BYTES);
    return MARK
        + HEX.formatHex(nonce)
        + HEX.formatHex(crypt(Cipher.ENCRYPT_MODE, nonce, value.getBytes(UTF_8)));
  }

  public List<Facts> show(List<Facts> stored) {
    return stored.stream().map(this::show).toList();
  }

  private Facts show(Facts stored) {
    SortedMap<String, String> values = new TreeMap<>(stored.values());
    values.replaceAll((name, value) -> value.startsWith(MARK) ? show(value) : value);
    return new Facts(stored.step(), stored.node(), values, stored.seal());
  }

  public String show(String hidden) {
    byte[] bytes = HEX.parseHex(hidden.substring(MARK.length()));
    byte[] text = Arrays.copyOfRange(bytes, NONCE_BYTES, bytes.length);
    return new String(crypt(Cipher.DECRYPT_MODE, Arrays.copyOf(bytes, NONCE_BYTES), text), UTF_8);
  }

  private byte[] crypt(int mode, byte[] nonce, byte[] input) {
    try {
      Cipher cipher = Cipher.getInstance("AES/GCM/NoPadding");
      cipher.init(
          mode,
          new SecretKeySpec(signatures.code("hidden"), "AES"),
          new GCMParameterSpec(128, nonce));
      return cipher.doFinal(input);
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException("A sealed fact was hidden with this very key", e);
    }
  }
}
