package dev.strixup.vllm;

import dev.strixup.api.Inspection;
import dev.strixup.api.InvalidSetting;
import dev.strixup.api.ModelGuide;
import dev.strixup.api.Node;
import dev.strixup.api.Subject;
import dev.strixup.api.Table;
import dev.strixup.containers.Variables;
import dev.strixup.serving.Model;
import dev.strixup.serving.Speculation;
import dev.strixup.serving.steps.EngineSubject;
import dev.strixup.vllm.model.MemoryDemand;
import dev.strixup.vllm.model.RankLayout;
import dev.strixup.vllm.model.RecipeTable;
import dev.strixup.vllm.model.ServedModel;
import dev.strixup.vllm.model.VllmEngine;
import dev.strixup.vllm.model.VllmGuide;
import dev.strixup.vllm.server.VllmGauges;
import dev.strixup.vllm.settings.Arguments;
import dev.strixup.vllm.settings.Recipe;
import dev.strixup.vllm.settings.VllmSettings;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.IntToLongFunction;
import org.osgi.service.component.annotations.Component;

/**
 * The server's part of {@code validate}, {@code status}, {@code logs}, {@code models} and {@code
 * init}.
 */
@Component(service = Subject.class)
public final class VllmSubject extends EngineSubject<VllmSettings> {
  public VllmSubject() {
    super(VllmEngine.INSTANCE, new VllmGauges());
  }

  @Override
  public Map<String, String> validate(VllmSettings settings, List<String> nodeNames) {
    Variables.refuseSecrets(settings.env());
    settings.recipes().values().forEach(VllmSubject::refuseSecrets);
    RankLayout.of(settings, nodeNames.size());
    return Map.of("model", settings.model());
  }

  private static void refuseSecrets(Recipe recipe) {
    try {
      Variables.refuseSecrets(recipe.env());
      Variables.refuseSecrets(recipe.envWhenSplit());
    } catch (InvalidSetting secret) {
      throw new InvalidSetting(
          "recipes", secret.key() + ": " + secret.getMessage(), secret.suggestion());
    }
  }

  @Override
  public List<Table> catalog(Optional<VllmSettings> settings, List<Node> nodes) {
    return List.of(new RecipeTable(settings, nodes).table());
  }

  @Override
  public List<Table> fit(Inspection<VllmSettings> inspection, String model) {
    String token = ServedModel.source(inspection.settings()).revealToken(inspection);
    return List.of(
        new RecipeTable(Optional.of(inspection.settings()), inspection.nodes()).of(model, token));
  }

  @Override
  public List<Integer> nodeCounts(VllmSettings settings, int most) {
    return RankLayout.rankCounts(settings, most);
  }

  @Override
  public IntToLongFunction bytesPerNode(Inspection<VllmSettings> inspection) {
    VllmSettings settings = inspection.settings();
    Model model = described(inspection);
    return nodes ->
        MemoryDemand.of(model, settings, RankLayout.of(settings, nodes)).withRoomToWork();
  }

  @Override
  protected Map<String, Integer> ownPorts(VllmSettings settings) {
    return Map.of(
        "the all-reduce test",
        settings.allReducePort(),
        "the ranks' rendezvous",
        settings.rendezvousPort());
  }

  @Override
  protected String speculation(VllmSettings settings, Model model) {
    if (new Arguments(settings.flags()).speculate()) {
      return "flags";
    }
    return settings.speculationKind() == Speculation.AUTO
            && new Arguments(settings.recipe().flags()).speculate()
        ? "recipe"
        : settings.speculationKind().toString();
  }

  @Override
  protected List<String> paths(VllmSettings settings) {
    List<String> words = new ArrayList<>(settings.flags());
    words.addAll(settings.recipe().flags());
    words.addAll(settings.env().values());
    words.add(settings.model());
    settings.usedDraft().ifPresent(words::add);
    return words;
  }

  @Override
  public Optional<ModelGuide> modelGuide() {
    return Optional.of(new VllmGuide());
  }

  /** Proposes a small model, for nodes that none of the recommended models fits. */
  @Override
  public Proposal propose(List<Node> nodes) {
    return new Proposal(
        List.of("`strixup models` lists more models, and shows which fit."),
        Map.of("model", "LiquidAI/LFM2.5-1.2B-Instruct"));
  }
}
