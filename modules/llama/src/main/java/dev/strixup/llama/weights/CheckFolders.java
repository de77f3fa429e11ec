package dev.strixup.llama.weights;

import dev.strixup.api.Command;
import dev.strixup.api.Finding;
import dev.strixup.api.Inspection;
import dev.strixup.api.Node;
import dev.strixup.api.Problem;
import dev.strixup.api.Step;
import dev.strixup.api.StepSpec;
import dev.strixup.containers.Container;
import dev.strixup.llama.settings.LlamaSettings;
import dev.strixup.serving.HubCache;
import dev.strixup.toolkit.Ownership;
import java.util.List;
import java.util.stream.Stream;
import org.osgi.service.component.annotations.Component;

/** Checks that the user can create the folders that every container of the cluster mounts. */
@Component(service = Step.class)
public final class CheckFolders implements Step<LlamaSettings> {
  @Override
  public StepSpec<LlamaSettings> spec() {
    return StepSpec.of("llama.folders", LlamaSettings.class)
        .preflight()
        .needs(Container.CACHE)
        .build();
  }

  @Override
  public Finding inspect(Inspection<LlamaSettings> inspection) {
    Node node = inspection.node();
    Stream<String> absent =
        Stream.of(HubCache.of(inspection, node).folder(), ".cache/triton")
            .filter(folder -> !node.probe(Command.of("test", "-d", folder)).ok());
    List<Problem> problems =
        Ownership.problem(
            node, Stream.concat(absent, Stream.of(Container.KERNELS)).toArray(String[]::new));
    return problems.isEmpty() ? Finding.satisfied() : new Finding.NeedsOperator(problems);
  }
}
