package dev.strixup.serving;

import static java.util.Objects.requireNonNull;

import dev.strixup.api.InvalidSetting;
import java.util.Optional;
import java.util.function.Supplier;

/** Checks of the settings that every engine has, under the same names. */
public final class SettingChecks {
  /** One part of a model's id, or of a revision. */
  public static final String NAME = "\\w[\\w.-]*";

  private SettingChecks() {}

  public static void revision(String revision) {
    require(
        revision.matches(NAME + "(/" + NAME + ")*"),
        "revision",
        "\"" + revision + "\" is not a branch, tag or commit",
        "Write it like main.");
  }

  /** Validates the hub's address, and returns it without trailing slashes. */
  public static String hub(String hub) {
    require(
        hub.matches("https?://[\\w.:\\[\\]-]+(/[\\w.~%/-]*)?"),
        "hub",
        "The hub must be an http or https address, without a password or a query",
        "Write it like https://huggingface.co.");
    return hub.replaceFirst("/+$", "");
  }

  public static void servedName(Optional<String> name) {
    require(
        name.orElse("any").matches("\\w[\\w.:/@+-]{0,199}"),
        "served-name",
        "\"" + name.orElse("") + "\" cannot be a model's name",
        "Write one word of letters, digits and . : / @ + - _, such as local.");
  }

  public static void hangSeconds(int seconds) {
    require(
        seconds >= 10,
        "hang-seconds",
        seconds + " s is so short that a working server would seem to hang",
        "Choose at least 10.");
  }

  /**
   * Validates a draft with the checks for a model, and renames the key in any error to the draft's
   * key.
   */
  public static <T> T ofDraft(Supplier<T> asModel) {
    try {
      return asModel.get();
    } catch (InvalidSetting refusal) {
      throw new InvalidSetting(
          refusal.key().equals("model") ? "draft" : "draft-" + refusal.key(),
          requireNonNull(refusal.getMessage()),
          refusal.suggestion());
    }
  }

  public static void positive(String key, double value) {
    require(value > 0, key, key + " must be more than 0", "Correct it, or leave it out.");
  }

  public static void require(boolean holds, String key, String problem, String suggestion) {
    if (!holds) {
      throw new InvalidSetting(key, problem, suggestion);
    }
  }
}
