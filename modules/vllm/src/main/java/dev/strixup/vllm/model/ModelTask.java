package dev.strixup.vllm.model;

import com.grack.nanojson.JsonObject;
import dev.strixup.api.Problem;
import dev.strixup.serving.Model;
import dev.strixup.serving.ModelFile;
import dev.strixup.serving.service.Task;
import dev.strixup.toolkit.Json;
import dev.strixup.vllm.settings.Arguments;
import dev.strixup.vllm.settings.VllmSettings;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/** Infers a model's task with the rules that vLLM uses to choose its runner. */
public record ModelTask(Model model, Arguments flags) {
  private static final Pattern OVERRIDE = Pattern.compile("architectures\\W+(\\w+)");
  private static final String CLASSIFIES = ".*(Classification(Model)?|ForRanking)";
  private static final String EMBEDS =
      ".*(Model|ForMaskedLM|ForTextEncoding|ForRewardModeling|ForRetrieval)|GritLM";

  /** Architectures that generate text, although their names end like those of embedding models. */
  private static final String GENERATES =
      ".*(Chat|LMHead)Model"
          + "|(ChatGLM|MiDashengLM|MossAudio|NemotronLabsDiffusion|Qwen2_5Omni|Ultravox)Model";

  public static ModelTask of(Model model, VllmSettings settings) {
    return new ModelTask(model, Arguments.of(settings));
  }

  public Task task() {
    if (!pools()) {
      return Task.CHAT;
    }
    boolean classifies =
        conversion()
            .map(to -> to.matches("classify|score"))
            .orElseGet(() -> architecture().matches(CLASSIFIES));
    return classifies ? Task.RERANK : Task.EMBEDDING;
  }

  /** Whether it answers with vectors or scores, and generates no text. */
  public boolean pools() {
    String name = architecture();
    return flags
        .value("--runner")
        .filter(runner -> !runner.equals("auto"))
        .map("pooling"::equals)
        .or(() -> conversion().map(to -> !to.matches("generate|transcription|draft")))
        .orElseGet(
            () ->
                hasPoolingModule()
                    || name.matches(CLASSIFIES)
                    || (name.matches(EMBEDS) && !name.matches(GENERATES)));
  }

  /** Whether a flag chooses the task. Older releases of vLLM use {@code --task} for this. */
  public boolean isChosenByFlags() {
    return flags.hasAny("--runner", "--convert", "--task");
  }

  /** vLLM reranks only with a classifier that gives one score. */
  Optional<Problem> problem() {
    int labels = model.config().getObject("id2label", new JsonObject()).size();
    if (task() != Task.RERANK || labels <= 1 || flags.hasAny("--hf-overrides")) {
      return Optional.empty();
    }
    return Optional.of(
        new Problem(
            model.id() + " is a classifier, and not a model for chat, embedding or reranking",
            "It is a %s with %d labels, and a reranker has one".formatted(architecture(), labels),
            "Choose another model."));
  }

  private Optional<String> conversion() {
    return flags
        .value("--convert")
        .filter(to -> !to.matches("auto|none"))
        .or(() -> flags.value("--task").filter(task -> !task.equals("auto")));
  }

  /** sentence-transformers saves each module of its modules.json in a folder of that name. */
  private boolean hasPoolingModule() {
    List<String> names = model.files().stream().map(ModelFile::name).toList();
    return names.contains("modules.json")
        && names.stream().anyMatch(name -> name.matches("[^/]*Pooling/config\\.json"));
  }

  private String architecture() {
    return OVERRIDE
        .matcher(flags.json("--hf-overrides"))
        .results()
        .map(found -> found.group(1))
        .findFirst()
        .or(() -> Json.list(model.config(), "architectures", String.class).stream().findFirst())
        .orElse("");
  }
}
