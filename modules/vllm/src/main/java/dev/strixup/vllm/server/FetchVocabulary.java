package dev.strixup.vllm.server;

import com.grack.nanojson.JsonObject;
import dev.strixup.api.Change;
import dev.strixup.api.Command;
import dev.strixup.api.Finding;
import dev.strixup.api.Inspection;
import dev.strixup.api.Node;
import dev.strixup.api.Problem;
import dev.strixup.api.Removal;
import dev.strixup.api.Step;
import dev.strixup.api.StepSpec;
import dev.strixup.api.Targets;
import dev.strixup.containers.Container;
import dev.strixup.toolkit.Causes;
import dev.strixup.toolkit.Job;
import dev.strixup.toolkit.Json;
import dev.strixup.vllm.model.ServedModel;
import dev.strixup.vllm.settings.VllmSettings;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.osgi.service.component.annotations.Component;

/**
 * Keeps a model's chat vocabulary on the head. Some models use one from outside their repository,
 * which each new container would otherwise download again. Only the API server reads it.
 */
@Component(service = Step.class)
public final class FetchVocabulary implements Step<VllmSettings> {
  /**
   * A fact about the head: the vocabulary's folder in containers. It is given only if the server
   * needs it.
   */
  static final String FOLDER = "vllm.vocabulary";

  private static final String VARIABLE = "TIKTOKEN_ENCODINGS_BASE";
  private static final String KEPT = ".local/share/strixup/vocabulary";
  private static final String JOB = "vocabulary";
  private static final JsonObject BY_MODEL_TYPE =
      Json.object(Command.resource(FetchVocabulary.class, "vocabularies.json")).orElseThrow();

  /** Returns the variables that point the inspected node's server to the vocabulary. */
  static Map<String, String> variables(Inspection<?> inspection) {
    return inspection
        .findFact(inspection.node(), FOLDER)
        .map(folder -> Map.of(VARIABLE, folder))
        .orElse(Map.of());
  }

  @Override
  public StepSpec<VllmSettings> spec() {
    return StepSpec.of("vllm.vocabulary", VllmSettings.class)
        .oneAtATime()
        .on(Targets.HEAD)
        .after("toolbox.image")
        .needs(ServedModel.COMMIT, Container.IMAGE)
        .needs(Container.STORED)
        .uses(Container.CACHE)
        .gives(FOLDER)
        .may("Download the model's chat vocabulary, if it needs one")
        .build();
  }

  @Override
  public Finding inspect(Inspection<VllmSettings> inspection) {
    VllmSettings settings = inspection.settings();
    JsonObject wanted =
        BY_MODEL_TYPE.getObject(ServedModel.of(inspection).config().getString("model_type", ""));
    if (wanted == null
        || settings.env().containsKey(VARIABLE)
        || settings.recipe().env().containsKey(VARIABLE)) {
      return Finding.satisfied();
    }
    Node head = inspection.node();
    String url = wanted.getString("url");
    String sha256 = wanted.getString("sha256");
    String path = KEPT + url.substring(url.lastIndexOf('/'));
    return new Job(
            JOB, Command.script(FetchVocabulary.class, "fetch-checked.sh", url, sha256, path))
        .pursue(
            head,
            "Fetch the vocabulary for chats with " + settings.model(),
            () -> kept(head, path, sha256).or(() -> builtIn(inspection)),
            state -> Finding.waiting("Fetching the vocabulary"),
            state ->
                new Problem(
                    "The head could not fetch the vocabulary for chats with " + settings.model(),
                    Causes.problem("", state.tail()).evidence(),
                    "%s Or put %s at ~/%s yourself."
                        .formatted(Causes.remedy(state.tail()), url, path)));
  }

  @Override
  public Removal removal(Inspection<VllmSettings> inspection, Removal.Depth depth) {
    Node head = inspection.node();
    List<Change> changes =
        new ArrayList<>(new Job(JOB, Command.of("curl")).removal(head, depth).changes());
    if (depth == Removal.Depth.PURGE && head.probe(Command.of("test", "-e", KEPT)).ok()) {
      changes.add(Change.of("Delete ~/" + KEPT, Command.of("rm", "-rf", "--", KEPT)));
    }
    return Removal.of(changes);
  }

  private static Optional<Finding> kept(Node head, String path, String sha256) {
    return head.probe(Command.of("sha256sum", path)).stdout().startsWith(sha256)
        ? Optional.of(Finding.satisfied().fact(FOLDER, "/strixup/vocabulary"))
        : Optional.empty();
  }

  private static Optional<Finding> builtIn(Inspection<VllmSettings> inspection) {
    String program = Command.resource(FetchVocabulary.class, "load_vocabulary.py");
    Command load =
        Container.plain(inspection).with("--network=none").run(List.of("python3", "-c", program));
    return inspection.node().probe(load).ok() ? Optional.of(Finding.satisfied()) : Optional.empty();
  }
}
