package dev.strixup.toolkit;

import dev.strixup.api.Inspection;
import dev.strixup.api.Problem;
import dev.strixup.api.Secret;
import dev.strixup.api.StepFailure;

/** A secret that is sent in an HTTP header. */
public final class HeaderSecret {
  private HeaderSecret() {}

  public static String reveal(Inspection<?> inspection, Secret secret, String setting) {
    String value = inspection.reveal(secret).strip();
    if (!value.matches("\\p{Graph}+")) {
      throw new StepFailure(
          new Problem(
              setting + " must be one word of printable ASCII",
              "It is read from " + secret.reference(),
              "Keep nothing but the secret there."));
    }
    return value;
  }
}
