package dev.strixup.llama.model;

import com.grack.nanojson.JsonObject;
import dev.strixup.api.Problem;
import dev.strixup.llama.settings.Flags;
import dev.strixup.llama.settings.LlamaSettings;
import dev.strixup.serving.Model;
import dev.strixup.serving.Speculation;
import dev.strixup.serving.service.Task;
import dev.strixup.toolkit.Json;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** The speculation that strixup sets up for a model: its options, and the memory that it takes. */
public final class Drafting {
  public static final String MTP = "draft-mtp";
  public static final String NGRAM = "ngram-mod";

  /**
   * The draft type for a standalone language model, which does not read the main model's hidden
   * states.
   */
  private static final String PLAIN = "draft-simple";

  /** llama.cpp lets two vocabularies differ by this many padding tokens. */
  private static final int VOCABULARY_TOLERANCE = 128;

  private final Model model;
  private final LlamaSettings settings;
  private final Optional<JsonObject> recipe;
  private final Speculation kind;

  public Drafting(Model model, LlamaSettings settings, Allowance allowance) {
    this.model = model;
    this.settings = settings;
    recipe = allowance.speculates() ? recipe(model, settings) : Optional.empty();
    kind =
        recipe
            .map(
                it ->
                    Speculation.of(
                        it.getString("speculation"), false, List.of(Speculation.values())))
            .orElse(settings.speculationKind());
  }

  /** Returns the speculation that {@code auto} selects, if one has been measured for the model. */
  public static Optional<JsonObject> recipe(Model model, LlamaSettings settings) {
    int slots = Slots.asked(settings.flags()).orElse(1);
    boolean applies =
        settings.speculationKind() == Speculation.AUTO
            && !Flags.chooseSpeculation(settings.flags())
            && new ModelShape(model.config()).hasMtpHead()
            && ModelTask.of(model, settings) == Task.CHAT
            && settings.measuredDefault("slots-that-lose-by-speculation").stream()
                .allMatch(limit -> slots < limit.getInt("slots"));
    return applies ? settings.measuredDefault("speculation for " + model.id()) : Optional.empty();
  }

  /** Returns the reason, if any, why the requested speculation cannot work. */
  static Optional<Problem> problem(Model model, LlamaSettings settings) {
    ModelShape shape = new ModelShape(model.config());
    boolean chats = ModelTask.of(model, settings) == Task.CHAT;
    Drafting drafting = new Drafting(model, settings, Allowance.NONE);
    return settings
        .speculationKind()
        .problem("llama", settings.model(), chats, shape.hasMtpHead())
        .or(
            () ->
                model
                    .draft()
                    .filter(any -> drafting.types().contains(PLAIN))
                    .flatMap(drafting::unfit));
  }

  /** The values of {@code --spec-type}. Empty if strixup sets up no speculation. */
  public List<String> types() {
    return switch (kind) {
      case AUTO, OFF -> List.of();
      case MTP -> List.of(MTP);
      case NGRAM -> List.of(NGRAM);
      case MTP_NGRAM -> List.of(MTP, NGRAM);
      case DRAFT ->
          Flags.value(settings.flags(), "--spec-type")
              .map(types -> List.of(types.split(",", -1)))
              .orElseGet(() -> model.draft().map(this::typeOf).stream().toList());
    };
  }

  /**
   * Returns the speculation options, except those that name the draft's file and place its layers.
   */
  public List<String> options() {
    List<String> words = new ArrayList<>();
    if (!types().isEmpty() && Flags.value(settings.flags(), "--spec-type").isEmpty()) {
      words.addAll(List.of("--spec-type", String.join(",", types())));
    }
    if (kind == Speculation.NGRAM) {
      // Drafts shorter than the minimum are dropped, so the minimum is scaled with the maximum, in
      // llama.cpp's own ratio.
      tokens()
          .ifPresent(
              most ->
                  words.addAll(
                      List.of(
                          "--spec-ngram-mod-n-max",
                          "" + most,
                          "--spec-ngram-mod-n-min",
                          "" + most * 3 / 4)));
    } else if (!types().isEmpty() || Flags.chooseSpeculation(settings.flags())) {
      tokens().ifPresent(most -> words.addAll(List.of("--spec-draft-n-max", "" + most)));
    }
    recipe.ifPresent(it -> words.addAll(Json.list(it, "flags", String.class)));
    return words;
  }

  long weightBytes() {
    return model.draft().map(MemoryDemand::fileBytes).orElse(0L);
  }

  /**
   * Returns the size of the drafter's cache, which covers the same context as the model's. A
   * recurrent model also keeps a copy of its states for each token that it may have to roll back.
   */
  long cacheBytes(long context) {
    if (types().stream().allMatch(NGRAM::equals)) {
      return 0;
    }
    // The cache type flags apply only to the main model.
    ContextMemory drafter =
        new ContextMemory(new ModelShape(model.draft().orElse(model).config()), context, List.of());
    long own = types().contains(MTP) ? drafter.mtpCacheBytes() : drafter.cacheBytes();
    long copies =
        Flags.value(settings.flags(), "--spec-draft-n-max")
            .filter(count -> count.matches("\\d{1,4}"))
            .map(Integer::valueOf)
            .or(this::tokens)
            .orElse(Speculation.USUAL_TOKENS);
    long states =
        new ContextMemory(new ModelShape(model.config()), context, settings.flags()).stateBytes();
    return own + (types().contains(PLAIN) ? 0 : copies * states);
  }

  /** Describes the speculation for a note. Empty if strixup sets up none. */
  Optional<String> inWords() {
    return kind.isRequested() ? Optional.of("speculation: " + kind) : Optional.empty();
  }

  private Optional<Integer> tokens() {
    return settings.draftTokens().or(() -> recipe.map(it -> it.getInt("draft-tokens")));
  }

  /**
   * Returns the draft's {@code --spec-type}. DSpark is recognised by name, because it differs from
   * DFlash only in a tensor far into the file.
   */
  private String typeOf(Model draft) {
    ModelShape shape = new ModelShape(draft.config());
    String architecture = shape.architecture().orElse("");
    if (architecture.equals("dflash")) {
      boolean spark = (draft.id() + draft.files().get(0).name()).matches("(?i).*dspark.*");
      return spark ? "draft-dspark" : "draft-dflash";
    }
    if (architecture.equals("eagle3")) {
      return "draft-eagle3";
    }
    // A small model of the same family may have an MTP head too, but that head drafts only for the
    // small model.
    boolean forThisModel =
        architecture.endsWith("assistant")
            || shape.width() == new ModelShape(model.config()).width();
    return shape.hasMtpHead() && forThisModel ? MTP : PLAIN;
  }

  private Optional<Problem> unfit(Model draft) {
    ModelShape shape = new ModelShape(draft.config());
    if (shape.isEncoder()) {
      return Optional.of(
          new Problem(
              "The draft does not generate text",
              settings.usedDraft().orElse("") + " is an embedding or reranking model",
              "Set llama.draft to a small model of the same family as the model."));
    }
    return Speculation.vocabularyProblem(
        "llama",
        new ModelShape(model.config()).vocabulary(),
        shape.vocabulary(),
        VOCABULARY_TOLERANCE);
  }
}
