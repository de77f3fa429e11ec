package dev.strixup.vllm.model;

import com.grack.nanojson.JsonObject;
import com.grack.nanojson.JsonWriter;
import dev.strixup.api.Command;
import dev.strixup.api.Problem;
import dev.strixup.serving.Model;
import dev.strixup.toolkit.Json;
import dev.strixup.vllm.settings.Arguments;
import dev.strixup.vllm.settings.VllmSettings;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The Python classes that a model's {@code auto_map} entries name, and whether it needs them. */
public record RemoteCode(Model model, VllmSettings settings) {
  static final String CHECK = "remote-code";

  private static final Set<String> BUILT_IN =
      Command.resource(RemoteCode.class, "built-in.txt")
          .lines()
          .filter(line -> !line.isEmpty() && !line.startsWith("#"))
          .flatMap(line -> Stream.of(line.split(" ")))
          .collect(Collectors.toSet());

  /**
   * Describes the model for the rehearsal. The description holds only names, so no code is loaded.
   */
  public String question() {
    // The preflight checks a draft that has its own code.
    List<String> ofDraft =
        new Drafting(model, settings)
            .wholeDraft()
            .map(draft -> new RemoteCode(draft, settings))
            .filter(draft -> draft.named("AutoModel").isEmpty())
            .map(RemoteCode::architectures)
            .orElse(List.of());
    return JsonWriter.string(
        new TreeMap<>(
            Map.of(
                "draftArchitectures", ofDraft,
                "architectures", architectures(),
                "modelType", modelType(),
                "configCode", !named("AutoConfig").isEmpty(),
                "modelCode", !named("AutoModel").isEmpty(),
                "tokenizerCode", !tokenizerClasses().isEmpty(),
                "tokenizerClass", tokenizerClass(),
                "tokenizerJson", hasTokenizerJson())));
  }

  /**
   * Returns the part of the model that needs remote code, as far as that is known without the
   * image. Only the rehearsal checks a model that flags partly override, or that an earlier release
   * pinned.
   */
  Optional<String> need() {
    Arguments flags = Arguments.of(settings);
    if (!SideFiles.wereRead(model)
        || flags.hasAny("--hf-config-path", "--config-format", "--tokenizer-mode")
        || flags.json("--hf-overrides").matches("(?s).*(model_type|architectures).*")) {
      return Optional.empty();
    }
    if (!named("AutoConfig").isEmpty() && !BUILT_IN.contains(modelType())) {
      return Optional.of("the model type " + modelType());
    }
    if (!named("AutoModel").isEmpty()
        && architectures().stream().noneMatch(RemoteCode::isBuiltIn)) {
      return Optional.of("the architecture " + String.join(" or ", architectures()));
    }
    boolean readable =
        BUILT_IN.contains(tokenizerClass().replaceFirst("Fast$", ""))
            || (hasTokenizerJson() && BUILT_IN.contains(modelType()));
    return tokenizerClasses().isEmpty() || readable
        ? Optional.empty()
        : Optional.of("the tokenizer " + tokenizerClass());
  }

  /** Returns the error for a model that needs remote code, with the setting that allows it. */
  public Problem refusal(String why) {
    String place =
        model.id().startsWith("/")
            ? model.id()
            : ServedModel.source(settings).page() + "/tree/" + model.commit();
    StringBuilder evidence = new StringBuilder(why);
    otherRepositories()
        .forEach(id -> evidence.append("\nIt also runs the newest code of " + id + "."));
    settings
        .recipe()
        .trustedCommit()
        .ifPresent(
            commit ->
                evidence.append(
                    "\nThe recipe trusts only the code of commit %s itself.".formatted(commit)));
    return new Problem(
        model.id() + " needs to run its own Python code, which is not allowed",
        evidence.toString(),
        ("That code could use the nodes' network and read the API key. Read it in %s. To allow it,"
                + " add this line under vllm:\ntrust-remote-code: true")
            .formatted(place));
  }

  /** Whether the model has any code that would run if it were trusted. */
  boolean exists() {
    return model.config().has("auto_map")
        || !tokenizerClasses().isEmpty()
        || model.files().stream().anyMatch(file -> file.name().matches("[^/]*\\.py"));
  }

  /** Whether the model or a flag loads code that the model's commit does not pin. */
  boolean reachesBeyondItsCommit() {
    Arguments flags = Arguments.of(settings);
    return !otherRepositories().isEmpty()
        || settings.usedDraft().isPresent()
        || flags.hasAny(
            "--code-revision", "--tokenizer", "--spec-model", "--hf-config-path", "--config")
        || flags.json("--hf-overrides").contains("auto_map")
        || (flags.json("--speculative-config") + flags.json("-sc"))
            .matches("(?s).*model\"?\\s*[:=].*");
  }

  /** An entry such as {@code org/name--module.Class} is fetched from that repository's branch. */
  private List<String> otherRepositories() {
    return entriesWithin(model.config())
        .filter(entry -> entry.contains("--"))
        .map(entry -> entry.substring(0, entry.indexOf("--")))
        .distinct()
        .toList();
  }

  /**
   * Finds map entries at any depth, since a component such as a vision tower may have its own map.
   */
  private static Stream<String> entriesWithin(Object value) {
    return value instanceof Map<?, ?> map
        ? map.entrySet().stream()
            .flatMap(
                each ->
                    "auto_map".equals(each.getKey())
                        ? texts(each.getValue())
                        : entriesWithin(each.getValue()))
        : Stream.empty();
  }

  /** vLLM also accepts a name that differs from a known one only in its task suffix. */
  private static boolean isBuiltIn(String architecture) {
    String family = architecture.replaceFirst("(For[A-Z]\\w*|Model)$", "");
    return Stream.of(architecture, family + "ForCausalLM", family + "Model")
        .anyMatch(BUILT_IN::contains);
  }

  private List<String> named(String prefix) {
    return model.config().getObject("auto_map", new JsonObject()).entrySet().stream()
        .filter(entry -> entry.getKey().startsWith(prefix))
        .flatMap(entry -> texts(entry.getValue()))
        .toList();
  }

  private List<String> tokenizerClasses() {
    Object map = SideFiles.of(model.config()).tokenizer().get("auto_map");
    return map == null ? List.of() : texts(map).toList();
  }

  /** An entry is a name, or a list of names and nulls. */
  private static Stream<String> texts(Object value) {
    if (value instanceof Map<?, ?> map) {
      return texts(map.values());
    }
    if (value instanceof Collection<?> items) {
      return items.stream().flatMap(RemoteCode::texts);
    }
    return value instanceof String text ? Stream.of(text) : Stream.empty();
  }

  private List<String> architectures() {
    return Json.list(model.config(), "architectures", String.class);
  }

  private String modelType() {
    return model.config().getString("model_type", "");
  }

  private String tokenizerClass() {
    return SideFiles.of(model.config()).tokenizer().getString("tokenizer_class", "");
  }

  private boolean hasTokenizerJson() {
    return model.files().stream().anyMatch(file -> file.name().equals("tokenizer.json"));
  }
}
