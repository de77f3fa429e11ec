package dev.strixup.llama;

import dev.strixup.api.Inspection;
import dev.strixup.api.ModelGuide;
import dev.strixup.api.Node;
import dev.strixup.api.Subject;
import dev.strixup.api.Table;
import dev.strixup.containers.Variables;
import dev.strixup.llama.model.Allowance;
import dev.strixup.llama.model.Drafting;
import dev.strixup.llama.model.LlamaEngine;
import dev.strixup.llama.model.LlamaGuide;
import dev.strixup.llama.model.MemoryDemand;
import dev.strixup.llama.model.QuantisationTable;
import dev.strixup.llama.model.ServedModel;
import dev.strixup.llama.server.LlamaGauges;
import dev.strixup.llama.settings.Flags;
import dev.strixup.llama.settings.LlamaSettings;
import dev.strixup.serving.Model;
import dev.strixup.serving.SettingChecks;
import dev.strixup.serving.steps.EngineSubject;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.IntToLongFunction;
import java.util.stream.IntStream;
import org.osgi.service.component.annotations.Component;

/**
 * llama.cpp's part of {@code validate}, {@code status}, {@code logs}, {@code models} and {@code
 * init}.
 */
@Component(service = Subject.class)
public final class LlamaSubject extends EngineSubject<LlamaSettings> {
  public LlamaSubject() {
    super(LlamaEngine.INSTANCE, new LlamaGauges());
  }

  @Override
  public Map<String, String> validate(LlamaSettings settings, List<String> nodeNames) {
    Variables.refuseSecrets(settings.env());
    int asked = settings.askedNodes(nodeNames.size()).orElse(1);
    SettingChecks.require(
        asked <= nodeNames.size(),
        "nodes",
        "%d nodes are requested, but the cluster has %d".formatted(asked, nodeNames.size()),
        "Lower it, or add nodes.");
    return Map.of("model", settings.model());
  }

  @Override
  public List<Table> catalog(Optional<LlamaSettings> settings, List<Node> nodes) {
    return settings.map(given -> new QuantisationTable(given, nodes).table()).stream().toList();
  }

  @Override
  public List<Table> fit(Inspection<LlamaSettings> inspection, String model) {
    String token = new ServedModel(inspection.settings()).source().revealToken(inspection);
    return List.of(
        new QuantisationTable(inspection.settings(), inspection.nodes()).of(model, token));
  }

  @Override
  public List<Integer> nodeCounts(LlamaSettings settings, int most) {
    return settings
        .askedNodes(most)
        .map(List::of)
        .orElseGet(() -> IntStream.rangeClosed(1, most).boxed().toList());
  }

  @Override
  public IntToLongFunction bytesPerNode(Inspection<LlamaSettings> inspection) {
    Model model = described(inspection);
    return nodes ->
        MemoryDemand.of(model, inspection.settings(), Allowance.beforePlacement(nodes))
            .bytesPerNode(nodes);
  }

  @Override
  protected Map<String, Integer> ownPorts(LlamaSettings settings) {
    return Map.of("the RPC server", settings.rpcPort());
  }

  @Override
  protected String speculation(LlamaSettings settings, Model model) {
    return Flags.chooseSpeculation(settings.flags())
        ? "flags"
        : Drafting.recipe(model, settings)
            .map(recipe -> recipe.getString("speculation"))
            .orElse(settings.speculationKind().toString());
  }

  @Override
  protected List<String> paths(LlamaSettings settings) {
    List<String> words = new ArrayList<>(settings.flags());
    words.addAll(settings.env().values());
    words.add(settings.model());
    settings.usedDraft().ifPresent(words::add);
    words.add(new ServedModel(settings).source().id() + "/" + settings.projector());
    return words;
  }

  @Override
  public Optional<ModelGuide> modelGuide() {
    return Optional.of(new LlamaGuide());
  }

  /** Proposes a small model, for nodes that none of the recommended models fits. */
  @Override
  public Proposal propose(List<Node> nodes) {
    return new Proposal(
        List.of("You can use any repository of GGUF files. `strixup models` shows which fit."),
        Map.of("model", "LiquidAI/LFM2.5-1.2B-Instruct-GGUF:Q4_K_M"));
  }
}
