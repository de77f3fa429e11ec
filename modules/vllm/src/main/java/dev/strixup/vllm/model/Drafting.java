package dev.strixup.vllm.model;

import com.grack.nanojson.JsonWriter;
import dev.strixup.api.Problem;
import dev.strixup.serving.HubCache;
import dev.strixup.serving.Model;
import dev.strixup.serving.Speculation;
import dev.strixup.toolkit.Json;
import dev.strixup.vllm.settings.VllmSettings;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** The speculation that the settings ask for: its option, and the memory that it takes. */
public record Drafting(Model model, VllmSettings settings) {
  /** The draft methods that read the model's hidden states, as they appear in a draft's name. */
  private static final List<String> METHODS = List.of("eagle3", "eagle", "dflash", "dspark");

  /** Returns the speculation option. Empty for {@code auto} and {@code off}. */
  public Optional<String> option() {
    Speculation kind = settings.speculationKind();
    if (!kind.isRequested()) {
      return Optional.empty();
    }
    Map<String, Object> config = new TreeMap<>();
    config.put("num_speculative_tokens", settings.draftTokens().orElse(Speculation.USUAL_TOKENS));
    if (kind == Speculation.DRAFT) {
      Model draft = model.draft().orElseThrow();
      config.put("model", HubCache.IN_CONTAINER.snapshot(draft));
      method(draft).ifPresent(method -> config.put("method", method));
    } else {
      config.put("method", kind.toString());
    }
    return Optional.of("--speculative-config=" + JsonWriter.string(config));
  }

  /**
   * Returns the draft if it is a standalone language model, to which the model checks also apply.
   */
  public Optional<Model> wholeDraft() {
    return model.draft().filter(draft -> method(draft).isEmpty());
  }

  /** Returns the reason, if any, why the requested speculation cannot work. */
  Optional<Problem> problem(RankLayout layout) {
    return settings
        .speculationKind()
        .problem(
            "vllm",
            settings.model(),
            !ModelTask.of(model, settings).pools(),
            ModelShape.mtpLayers(model.config()) > 0)
        .or(() -> model.draft().flatMap(draft -> new ModelFit(draft, settings, layout).heads()))
        .or(
            () ->
                wholeDraft()
                    .flatMap(
                        draft ->
                            Speculation.vocabularyProblem(
                                "vllm",
                                ModelShape.vocabulary(model.config()),
                                ModelShape.vocabulary(draft.config()),
                                0)));
  }

  /**
   * Returns the size of the draft's weights on one rank. The last pipeline stage holds the whole
   * draft.
   */
  long weightBytes(RankLayout layout) {
    return model
            .draft()
            .map(draft -> TransformersFormat.INSTANCE.weightBytes(draft.files()))
            .orElse(0L)
        / layout.tensor();
  }

  /** Returns the cache size, on one rank, of the draft or of the multi-token prediction layers. */
  long cacheBytes(long context, RankLayout layout) {
    ModelShape shape = ModelShape.of(model.draft().orElse(model).config());
    long layers =
        switch (settings.speculationKind()) {
          case DRAFT -> model.draft().isPresent() ? shape.cachedLayers() : 0;
          case MTP, MTP_NGRAM -> ModelShape.mtpLayers(model.config());
          case AUTO, OFF, NGRAM -> 0;
        };
    return shape.layerCacheBytes(context, layout) * layers;
  }

  /**
   * Infers the method from the draft's name and architectures. vLLM would look for it in the
   * draft's path, but that path does not contain a local folder's name.
   */
  private static Optional<String> method(Model draft) {
    String names =
        (draft.id().substring(draft.id().lastIndexOf('/') + 1)
                + Json.list(draft.config(), "architectures", String.class))
            .toLowerCase(Locale.ROOT);
    return METHODS.stream().filter(names::contains).findFirst();
  }
}
