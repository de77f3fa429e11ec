package dev.strixup.vllm;

import dev.strixup.api.Inspection;
import dev.strixup.api.ModelServer;
import dev.strixup.api.Node;
import dev.strixup.api.Storage;
import dev.strixup.api.Subject;
import dev.strixup.api.Table;
import dev.strixup.api.Targets;
import dev.strixup.serving.ModelPins;
import dev.strixup.serving.WeightStorage;
import dev.strixup.serving.service.Supervisor;
import dev.strixup.vllm.model.RankLayout;
import dev.strixup.vllm.model.ServedModel;
import dev.strixup.vllm.server.VllmService;
import dev.strixup.vllm.settings.Ports;
import dev.strixup.vllm.settings.VllmSettings;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.osgi.service.component.annotations.Component;

/**
 * The server's part of {@code validate}, {@code status}, {@code logs}, {@code models} and {@code
 * init}.
 */
@Component(service = Subject.class)
public final class VllmSubject implements Subject<VllmSettings> {
  @Override
  public Class<VllmSettings> settings() {
    return VllmSettings.class;
  }

  @Override
  public Map<String, String> validate(VllmSettings settings, List<String> nodeNames) {
    RankLayout.of(settings, nodeNames.size());
    return Map.of("model", settings.model());
  }

  @Override
  public Map<String, Integer> ports(VllmSettings settings) {
    return Map.of(
        "port", settings.port(),
        "the supervisor", Supervisor.PORT,
        "the all-reduce test", Ports.ALL_REDUCE,
        "the ranks' rendezvous", Ports.RENDEZVOUS);
  }

  @Override
  public List<Table> status(Inspection<VllmSettings> inspection) {
    return VllmServer.live(inspection.settings()).status(inspection.node(), "rank 0");
  }

  @Override
  public Optional<ModelServer<VllmSettings>> modelServer() {
    return Optional.of(new VllmServer());
  }

  @Override
  public Map<String, String> versions(Inspection<VllmSettings> inspection) {
    return ModelPins.versions(inspection.node(), ServedModel.source(inspection.settings()));
  }

  @Override
  public List<Log> logs(VllmSettings settings, int lines, boolean follow) {
    return List.of(new Log("vllm", Targets.ALL, VllmService.UNIT.log(lines, follow)));
  }

  @Override
  public Optional<Storage> storage(Inspection<VllmSettings> inspection) {
    VllmSettings settings = inspection.settings();
    List<String> arguments = new ArrayList<>(settings.flags());
    arguments.addAll(settings.recipe().flags());
    arguments.addAll(settings.env().values());
    arguments.add(settings.model());
    return Optional.of(
        new WeightStorage(
            inspection,
            ServedModel.source(settings),
            () -> ServedModel.ifReadable(inspection),
            arguments));
  }

  @Override
  public Proposal propose(List<Node> nodes) {
    return new Proposal(
        List.of("A small model for a first run; `strixup models` lists others, and which fit."),
        Map.of("model", "LiquidAI/LFM2.5-1.2B-Instruct"));
  }
}
