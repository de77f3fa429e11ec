package example.motd;

import dev.strixup.api.InvalidSetting;
import dev.strixup.api.Setting;

/** The section {@code motd} of the cluster file. */
public record MotdSettings(
    @Setting(value = "What a login is greeted with.", byDefault = "Managed by strixup.")
        String text) {

  public MotdSettings {
    if (text.isBlank()) {
      throw new InvalidSetting("text", "it is empty", "Write a greeting, or leave the key out.");
    }
  }
}
