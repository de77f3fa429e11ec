package dev.strixup.vllm;

import dev.strixup.api.Benchmark;
import dev.strixup.api.Inspection;
import dev.strixup.api.ModelServer;
import dev.strixup.api.Node;
import dev.strixup.api.Table;
import dev.strixup.serving.live.LiveServer;
import dev.strixup.vllm.model.RecipeTable;
import dev.strixup.vllm.model.ServedModel;
import dev.strixup.vllm.server.VllmGauges;
import dev.strixup.vllm.server.VllmService;
import dev.strixup.vllm.settings.VllmSettings;
import java.util.List;
import java.util.Optional;

/** vLLM's part of {@code connect}, {@code bench} and {@code models}. */
public final class VllmServer implements ModelServer<VllmSettings> {
  @Override
  public Endpoint endpoint(Inspection<VllmSettings> inspection) {
    VllmSettings settings = inspection.settings();
    String name = settings.servedName().orElse(settings.model());
    return live(settings).endpoint(inspection.head(), name);
  }

  @Override
  public boolean serving(Inspection<VllmSettings> inspection) {
    return inspection.settings().api().answers(inspection.node());
  }

  @Override
  public Optional<Benchmark> benchmark(Inspection<VllmSettings> inspection) {
    return VllmService.benchmark(inspection.nodes()).ifGenerating();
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

  static LiveServer live(VllmSettings settings) {
    return new LiveServer(VllmService.SUPERVISOR, settings.api(), new VllmGauges());
  }
}
