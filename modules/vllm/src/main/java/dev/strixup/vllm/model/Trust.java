package dev.strixup.vllm.model;

import dev.strixup.api.Problem;
import dev.strixup.serving.Model;
import dev.strixup.vllm.settings.Arguments;
import dev.strixup.vllm.settings.Recipe;
import dev.strixup.vllm.settings.VllmSettings;
import java.util.Optional;
import java.util.Set;

/** Whether a model's own code may run. */
public final class Trust {
  public static final String FLAG = "--trust-remote-code";

  /** The recipes of earlier releases trusted any commit of these. */
  private static final Set<String> FORMERLY_TRUSTED =
      Set.of(
          "openai/gpt-oss-20b",
          "openai/gpt-oss-120b",
          "deepseek-ai/DeepSeek-V4-Flash-0731",
          "Qwen/Qwen3.6-35B-A3B",
          "cyankiwi/Qwen3.6-35B-A3B-AWQ-4bit",
          "cyankiwi/Qwen3.5-122B-A10B-AWQ-4bit",
          "cyankiwi/Qwen3.5-122B-A10B-AWQ-8bit",
          "cyankiwi/MiniMax-M2.7-AWQ-4bit",
          "ayysasha/MiniMax-M2.7-AWQ-G32-STRIX-2H");

  private Trust() {}

  /** Whether strixup passes {@link #FLAG}. The user's flags come after it, and can override it. */
  public static boolean isGiven(VllmSettings settings, Model model) {
    Recipe recipe = settings.recipe();
    RemoteCode code = new RemoteCode(model, settings);
    return settings
        .trustRemoteCode()
        .or(recipe::trustRemoteCode)
        .orElseGet(
            () ->
                !code.reachesBeyondItsCommit()
                    && (recipe.trustedCommit().filter(model.commit()::equals).isPresent()
                        || (code.exists() && isInherited(model))));
  }

  /** Whether the trust covers one commit only, so that no other code may be fetched. */
  public static boolean isForOneCommit(VllmSettings settings, Model model) {
    return settings.trustRemoteCode().or(settings.recipe()::trustRemoteCode).isEmpty()
        && isGiven(settings, model);
  }

  /**
   * Returns the error for a model that is known to need code that may not run. Waiving the check
   * does not grant trust.
   */
  static Optional<Problem> refusal(VllmSettings settings, Model model) {
    if (!settings.trustRemoteCode().orElse(true)
        && Arguments.of(settings).toggle("trust-remote-code").orElse(false)) {
      return Optional.of(
          new Problem(
              "vllm.trust-remote-code is false, but the flags have " + FLAG,
              "",
              "Delete the flag. Most models run without it, whatever their README says."));
    }
    RemoteCode code = new RemoteCode(model, settings);
    return code.need()
        .filter(
            part ->
                !Arguments.of(settings)
                    .toggle("trust-remote-code")
                    .orElseGet(() -> isGiven(settings, model)))
        .map(
            part ->
                code.refusal(
                    ("The repository has its own code for %s, which vLLM and"
                            + " Transformers are not known to support. If your image is newer,"
                            + " waive this check, and strixup tests the image instead.")
                        .formatted(part)));
  }

  /** Whether an earlier release pinned this commit, and has therefore already run its code. */
  private static boolean isInherited(Model model) {
    return FORMERLY_TRUSTED.contains(model.id()) && !SideFiles.wereRead(model);
  }
}
