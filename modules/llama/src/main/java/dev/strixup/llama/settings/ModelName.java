package dev.strixup.llama.settings;

import dev.strixup.api.InvalidSetting;
import dev.strixup.serving.HubName;
import dev.strixup.serving.SettingChecks;
import java.util.Optional;

/**
 * The {@code model} setting, normalised to the form that the steps read.
 *
 * @param model ORGANISATION/NAME with an optional :QUANTISATION, or a path on the head
 */
record ModelName(String model, String revision, String hub) {
  /** A file stands for all the parts of its quantisation. */
  private static final String FILE_ENDING = "(-\\d{5}-of-\\d{5})?\\.gguf$";

  static ModelName of(String typed, String revision, String hub) {
    if (HubName.isPath(typed)) {
      SettingChecks.require(
          !typed.endsWith("/"),
          "model",
          typed + " is a folder, and llama.cpp serves a file",
          "Add the name of the GGUF file, or of its first part.");
      return new ModelName(typed, revision, hub);
    }
    HubName name = onHub(typed, hub).orElseThrow(() -> unknown(typed));
    return new ModelName(spelt(name), name.revisionBeside(revision), hub);
  }

  /**
   * Parses the draft's name. A draft in the model's repository uses the model's revision, unless it
   * names another.
   */
  ModelName draft(String typed, Optional<String> setting) {
    return SettingChecks.ofDraft(
        () -> {
          ModelName named = of(typed, setting.orElse("main"), hub);
          SettingChecks.revision(named.revision);
          boolean follows =
              setting.isEmpty()
                  && named.revision.equals("main")
                  && named.repository().equals(repository());
          return follows ? new ModelName(named.model, revision, hub) : named;
        });
  }

  private String repository() {
    return model.replaceFirst(":.*", "");
  }

  /** Whether the text is another way to write this model's name. */
  boolean isAlso(String typed) {
    return model.equals(onHub(typed, hub).map(ModelName::spelt).orElse(typed));
  }

  private static Optional<HubName> onHub(String typed, String hub) {
    return HubName.parse(typed, hub)
        .filter(name -> name.repository().matches("[^/]+/[^/]+(?<!\\.gguf)"))
        .filter(name -> name.part().matches("\\P{Cntrl}*"));
  }

  private static String spelt(HubName name) {
    String quantisation = name.part().replaceFirst(FILE_ENDING, "");
    return name.repository() + (quantisation.isEmpty() ? "" : ":" + quantisation);
  }

  private static InvalidSetting unknown(String typed) {
    boolean file = typed.matches("(?!\\w+://).*\\.gguf|\\.\\.?/.*");
    return new InvalidSetting(
        "model",
        file
            ? "\"" + typed + "\" is a relative path, and the model must be on the head"
            : "This is neither a model on the hub nor the path of a file on the head",
        file
            ? "Write the file's full path on the head, starting with / or ~/."
            : "Write it like unsloth/Qwen3-Coder-30B-A3B-Instruct-GGUF:Q4_K_M or"
                + " /srv/models/mine.gguf, or paste the address of the model's page.");
  }
}
