package dev.strixup.gateway;

import dev.strixup.api.Inspection;
import dev.strixup.api.Problem;
import dev.strixup.api.Secret;
import dev.strixup.api.StepFailure;
import dev.strixup.toolkit.Digest;
import dev.strixup.toolkit.HeaderSecret;
import java.util.HashMap;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.regex.Pattern;

/**
 * The gateway's secrets as the head receives them. The head gets only the SHA-256 of each API key.
 *
 * @param keyDigests the digests by key name
 * @param pem the certificate and its private key; empty without TLS
 */
record Credentials(SortedMap<String, String> keyDigests, String pem) {
  /** Reads the secrets on the controller. Throws if one is missing or unusable. */
  static Credentials of(Inspection<GatewaySettings> inspection) {
    GatewaySettings settings = inspection.settings();
    SortedMap<String, String> digests = new TreeMap<>();
    Map<String, String> names = new HashMap<>();
    settings
        .allKeys()
        .forEach(
            (name, secret) -> {
              String setting =
                  settings.keys().containsKey(name) ? "gateway.keys." + name : "api-key";
              String digest = Digest.sha256(HeaderSecret.reveal(inspection, secret, setting));
              String twin = names.put(digest, name);
              if (twin != null) {
                throw new StepFailure(
                    new Problem(
                        "The keys %s and %s are the same".formatted(twin, name),
                        "Revoking one of them would not block its holder.",
                        "Make a new one, for example with: openssl rand -hex 24"));
              }
              digests.put(name, digest);
            });
    String pem =
        settings
            .tls()
            .map(
                tls ->
                    pem(inspection, tls.certificate(), "certificate", "CERTIFICATE")
                        + pem(inspection, tls.key(), "key", "(RSA |EC )?PRIVATE KEY"))
            .orElse("");
    return new Credentials(digests, pem);
  }

  /** Lists only the key names, so that no secret can appear in a message. */
  @Override
  public String toString() {
    return keyDigests.keySet().toString();
  }

  private static String pem(Inspection<?> inspection, Secret secret, String key, String label) {
    String text = inspection.reveal(secret).strip();
    if (!Pattern.compile("-----BEGIN " + label + "-----").matcher(text).find()
        || text.contains("Proc-Type: 4,ENCRYPTED")) {
      throw new StepFailure(
          new Problem(
              "gateway.tls.%s is not a %s in PEM".formatted(key, key),
              "It is read from " + secret.reference(),
              "Check that the two files are not swapped, and that the key has no passphrase."));
    }
    return text + "\n";
  }
}
