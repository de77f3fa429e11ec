package dev.strixup.vllm.settings;

import dev.strixup.api.InvalidSetting;
import dev.strixup.serving.HubName;
import dev.strixup.serving.SettingChecks;
import java.util.Optional;

/**
 * The {@code model} setting, normalised to the form that the steps read.
 *
 * @param model a repository's id, or the path of a folder on the head
 */
record ModelName(String model, String revision, String hub) {
  static ModelName of(String typed, String revision, String hub) {
    SettingChecks.require(
        !typed.matches("(?i).*(-GGUF:[\\w.-]+|\\.gguf(\\?.*)?)"),
        "model",
        "This is a GGUF model, which llama.cpp serves and vLLM does not",
        "Rename the section from \"vllm:\" to \"llama:\".");
    if (HubName.isPath(typed)) {
      return new ModelName(typed, revision, hub);
    }
    HubName name = HubName.parse(typed, hub).orElseThrow(ModelName::unknown);
    // The address of one of the model's own files stands for the model.
    SettingChecks.require(
        name.part().matches("([^/:]+\\.(json|safetensors|md))?"),
        "model",
        "vLLM serves a whole repository, and not its part " + name.part(),
        "Write model: %s, or download that part to the head and give its path."
            .formatted(name.repository()));
    return new ModelName(name.repository(), name.revisionBeside(revision), hub);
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
              setting.isEmpty() && named.revision.equals("main") && named.model.equals(model);
          return follows ? new ModelName(named.model, revision, hub) : named;
        });
  }

  /** Whether the text is another way to write this model's name. */
  boolean isAlso(String typed) {
    return model.equals(HubName.parse(typed, hub).map(HubName::repository).orElse(typed));
  }

  private static InvalidSetting unknown() {
    return new InvalidSetting(
        "model",
        "This is neither a model on the hub nor the path of a folder on the head",
        "Write it like openai/gpt-oss-20b or /srv/models/mine, or paste the address of the"
            + " model's page.");
  }
}
