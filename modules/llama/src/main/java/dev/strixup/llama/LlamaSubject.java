package dev.strixup.llama;

import dev.strixup.api.Inspection;
import dev.strixup.api.ModelServer;
import dev.strixup.api.Node;
import dev.strixup.api.Storage;
import dev.strixup.api.Subject;
import dev.strixup.api.Table;
import dev.strixup.api.Targets;
import dev.strixup.llama.model.ServedModel;
import dev.strixup.llama.server.LlamaService;
import dev.strixup.llama.settings.LlamaSettings;
import dev.strixup.serving.ModelPins;
import dev.strixup.serving.ModelSource;
import dev.strixup.serving.SettingChecks;
import dev.strixup.serving.WeightStorage;
import dev.strixup.serving.service.Supervisor;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.osgi.service.component.annotations.Component;

/**
 * llama.cpp's part of {@code validate}, {@code status}, {@code logs}, {@code models} and {@code
 * init}.
 */
@Component(service = Subject.class)
public final class LlamaSubject implements Subject<LlamaSettings> {
  @Override
  public Class<LlamaSettings> settings() {
    return LlamaSettings.class;
  }

  @Override
  public Map<String, String> validate(LlamaSettings settings, List<String> nodeNames) {
    int asked = settings.askedNodes(nodeNames.size()).orElse(1);
    SettingChecks.require(
        asked <= nodeNames.size(),
        "nodes",
        "%d nodes are to serve, and the cluster has %d".formatted(asked, nodeNames.size()),
        "Lower it, or add nodes.");
    return Map.of("model", settings.model());
  }

  @Override
  public Map<String, Integer> ports(LlamaSettings settings) {
    return Map.of(
        "port", settings.port(),
        "the supervisor", Supervisor.PORT,
        "the RPC server", LlamaSettings.RPC_PORT);
  }

  @Override
  public List<Table> status(Inspection<LlamaSettings> inspection) {
    return LlamaServer.live(inspection.settings()).status(inspection.node(), "server");
  }

  @Override
  public Optional<ModelServer<LlamaSettings>> modelServer() {
    return Optional.of(new LlamaServer());
  }

  @Override
  public Map<String, String> versions(Inspection<LlamaSettings> inspection) {
    return ModelPins.versions(inspection.node(), new ServedModel(inspection.settings()).source());
  }

  @Override
  public List<Log> logs(LlamaSettings settings, int lines, boolean follow) {
    return List.of(new Log("llama", Targets.ALL, LlamaService.UNIT.log(lines, follow)));
  }

  @Override
  public Optional<Storage> storage(Inspection<LlamaSettings> inspection) {
    LlamaSettings settings = inspection.settings();
    ModelSource source = new ServedModel(settings).source();
    List<String> arguments = new ArrayList<>(settings.flags());
    arguments.addAll(settings.env().values());
    arguments.addAll(List.of(settings.model(), source.id() + "/" + settings.projector()));
    return Optional.of(
        new WeightStorage(
            inspection, source, () -> ModelPins.read(inspection.head(), source), arguments));
  }

  @Override
  public Proposal propose(List<Node> nodes) {
    return new Proposal(
        List.of(
            "A small model for a first run. Any repository of GGUF files will do;",
            "`strixup models` lists its quantisations, and which fit."),
        Map.of("model", "LiquidAI/LFM2.5-1.2B-Instruct-GGUF:Q4_K_M"));
  }
}
