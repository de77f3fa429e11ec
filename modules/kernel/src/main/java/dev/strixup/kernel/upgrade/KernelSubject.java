package dev.strixup.kernel.upgrade;

import dev.strixup.api.Inspection;
import dev.strixup.api.Node;
import dev.strixup.api.Problem;
import dev.strixup.api.Subject;
import dev.strixup.api.Upgrade;
import dev.strixup.kernel.KernelSettings;
import dev.strixup.toolkit.Offers;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.osgi.service.component.annotations.Component;

/** The kernel's part of {@code upgrade} and {@code init}. */
@Component(service = Subject.class)
public final class KernelSubject implements Subject<KernelSettings> {
  @Override
  public Class<KernelSettings> settings() {
    return KernelSettings.class;
  }

  @Override
  public Map<String, String> versions(Inspection<KernelSettings> inspection) {
    Kernels kernels = Kernels.of(inspection.node());
    return kernels.packaged() ? Map.of(Kernels.NAME, kernels.running()) : Map.of();
  }

  @Override
  public Upgrade newer(Inspection<KernelSettings> inspection, Upgrade.Part part) {
    if (part != Upgrade.Part.SYSTEM) {
      return Upgrade.NONE;
    }
    Node node = inspection.node();
    Kernels kernels = Kernels.of(node);
    if (!kernels.packaged()) {
      Problem foreign =
          new Problem(
              "The kernel is left out, since the running one was not installed from a package",
              "uname -r: " + kernels.running(),
              "Upgrade it in the way that it was installed.");
      return new Upgrade(Map.of(), List.of(foreign));
    }
    Distribution distribution = kernels.distribution();
    Offers offers = Offers.of(node, distribution.packages());
    List<Problem> warnings = new ArrayList<>(offers.warnings());
    Stream<String> candidates =
        Stream.concat(
            distribution.installed().stream(), distribution.offered(offers, kernels.running()));
    for (String release : Releases.newestFirst(candidates, kernels.running())) {
      Optional<Problem> obstacle = Risks.obstacle(node, kernels, release);
      if (obstacle.isEmpty()) {
        warnings.addAll(Risks.toTheReturn(node, kernels));
        distribution.notice().ifPresent(warnings::add);
        return new Upgrade(Map.of(Kernels.NAME, release), warnings);
      }
      warnings.add(obstacle.get());
    }
    return new Upgrade(Map.of(), warnings);
  }

  /**
   * The quoted speed-up comes from benchmark/ryzen_ai_halo in
   * github.com/kyuz0/amd-strix-halo-toolboxes.
   */
  @Override
  public Proposal propose(List<Node> nodes) {
    return new Proposal(
        List.of(
            "The next line boots with amd_iommu=off. With that and a performance power profile, prompts",
            "were measured to be read 9 to 24% faster. You lose the NPU and the protection against DMA attacks.",
            "kernel: {iommu: off}"),
        Map.of());
  }
}
