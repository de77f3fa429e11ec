package dev.strixup.llama.model;

import dev.strixup.llama.settings.Flags;
import dev.strixup.llama.settings.LlamaSettings;
import dev.strixup.serving.Model;
import dev.strixup.serving.service.Task;
import dev.strixup.toolkit.Space;
import java.util.Optional;

/**
 * The copies of sliding windows and recurrent states that let the server reuse a prompt. They are
 * in the head's RAM, and {@code --cache-ram} does not limit them.
 *
 * @param eachBytes the total size of one checkpoint in every slot
 * @param asked the number of checkpoints per slot, if a flag sets it
 */
record Checkpoints(long eachBytes, Optional<Long> asked) {
  private static final long DEFAULT = 32;

  /** The server makes two near the end of each prompt, and the next turn starts from those. */
  private static final long FEWEST = 2;

  private static final long BUDGET = 4 * Space.GIB;

  static Checkpoints of(Model model, LlamaSettings settings, long context) {
    ContextMemory memory =
        new ContextMemory(new ModelShape(model.config()), context, settings.flags());
    return new Checkpoints(
        ModelTask.of(model, settings) == Task.CHAT ? memory.checkpointBytes() : 0,
        Flags.value(settings.flags(), "-ctxcp", "--ctx-checkpoints", "--swa-checkpoints")
            .filter(count -> count.matches("\\d{1,6}"))
            .map(Long::valueOf));
  }

  long bytes() {
    return (long) ((double) eachBytes * asked.orElse(affordable()));
  }

  /** Returns the value for {@code --ctx-checkpoints}, or an empty string if none is needed. */
  String option() {
    return asked.isEmpty() && affordable() < DEFAULT ? "" + affordable() : "";
  }

  private long affordable() {
    return Math.max(FEWEST, Math.min(DEFAULT, BUDGET / Math.max(1, eachBytes)));
  }
}
