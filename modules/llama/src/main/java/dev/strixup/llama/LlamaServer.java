package dev.strixup.llama;

import dev.strixup.api.Benchmark;
import dev.strixup.api.Inspection;
import dev.strixup.api.ModelServer;
import dev.strixup.api.Node;
import dev.strixup.api.Table;
import dev.strixup.llama.model.QuantisationTable;
import dev.strixup.llama.model.ServedModel;
import dev.strixup.llama.server.LlamaGauges;
import dev.strixup.llama.server.LlamaService;
import dev.strixup.llama.settings.LlamaSettings;
import dev.strixup.serving.live.LiveServer;
import dev.strixup.serving.service.SupervisorReport;
import java.util.List;
import java.util.Optional;

/** llama.cpp's part of {@code connect}, {@code bench} and {@code models}. */
public final class LlamaServer implements ModelServer<LlamaSettings> {
  @Override
  public Endpoint endpoint(Inspection<LlamaSettings> inspection) {
    LlamaSettings settings = inspection.settings();
    String name = settings.servedName().orElse(new ServedModel(settings).name());
    return live(settings).endpoint(inspection.head(), name);
  }

  /** llama.cpp's own word is not enough: it stays healthy without its workers. */
  @Override
  public boolean serving(Inspection<LlamaSettings> inspection) {
    Node head = inspection.node();
    Optional<String> phase = LlamaService.SUPERVISOR.report(head).map(SupervisorReport::phase);
    return phase.equals(Optional.of("serving")) && inspection.settings().api().answers(head);
  }

  @Override
  public Optional<Benchmark> benchmark(Inspection<LlamaSettings> inspection) {
    return LlamaService.benchmark(inspection.nodes()).ifGenerating();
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

  static LiveServer live(LlamaSettings settings) {
    return new LiveServer(LlamaService.SUPERVISOR, settings.api(), new LlamaGauges());
  }
}
