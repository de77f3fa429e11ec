package dev.strixup.serving.service;

import dev.strixup.api.Inspection;
import dev.strixup.api.Problem;
import dev.strixup.api.StepFailure;
import dev.strixup.toolkit.NodeFiles;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Predicate;

/**
 * The variables of {@code secret-env}, as lines of an environment file; empty if it is not set. An
 * ordinary run uses the current values, and a repair uses the values that were last applied.
 */
public final class SecretVariables {
  private final Inspection<? extends ServerSettings> inspection;
  private final ServerSettings settings;
  private final Optional<AppliedInputs> applied;
  private final String key;

  SecretVariables(
      Inspection<? extends ServerSettings> inspection, Optional<AppliedInputs> applied) {
    this.inspection = inspection;
    this.applied = applied;
    settings = inspection.settings();
    key = settings.names().engine() + ".secret-env";
  }

  public static SecretVariables of(Inspection<? extends ServerSettings> inspection) {
    return new SecretVariables(
        inspection,
        inspection.repairing()
            ? AppliedInputs.read(inspection.head(), inspection.settings().names().unit())
            : Optional.empty());
  }

  /** Reads the current values on the controller. Throws if one cannot be read. */
  public Optional<String> reveal() {
    StringBuilder lines = new StringBuilder();
    new TreeMap<>(settings.secretEnv())
        .forEach(
            (name, secret) -> {
              String value = inspection.reveal(secret).strip();
              if (value.matches("(?s).*\\p{Cntrl}.*")) {
                throw new StepFailure(
                    new Problem(
                        key + "." + name + " must be one line of text",
                        "It is read from " + secret.reference(),
                        "Keep nothing but the secret there."));
              }
              lines.append(name).append('=').append(value).append('\n');
            });
    return Optional.of(lines.toString()).filter(text -> !text.isEmpty());
  }

  /** In a repair, returns a warning if the values have changed since they were applied. */
  public Optional<Problem> notApplied() {
    return inspection.repairing() && !toServe().equals(readable())
        ? Optional.of(AppliedInputs.notApplied(key))
        : Optional.empty();
  }

  Optional<String> toServe() {
    if (!inspection.repairing() || settings.secretEnv().isEmpty()) {
      return reveal();
    }
    Optional<String> digest = applied.map(AppliedInputs::secretsDigest);
    Predicate<String> isApplied =
        text -> digest.equals(Optional.of(AppliedInputs.digest(Optional.of(text))));
    return Optional.of(
        NodeFiles.USER
            .read(inspection.head(), settings.supervisor().secretsPath())
            .filter(isApplied)
            .or(() -> readable().filter(isApplied))
            .orElseThrow(
                () ->
                    new StepFailure(
                        new Problem(
                            "The head has lost the secrets that were applied",
                            key + " has changed since then",
                            "Run `strixup apply`."))));
  }

  private Optional<String> readable() {
    try {
      return reveal();
    } catch (StepFailure missingOrEmpty) {
      return Optional.empty();
    }
  }
}
