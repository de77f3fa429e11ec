package dev.strixup.gateway;

import dev.strixup.api.Finding;
import dev.strixup.api.Inspection;
import dev.strixup.api.Node;
import dev.strixup.api.Removal;
import dev.strixup.api.Step;
import dev.strixup.api.StepSpec;
import dev.strixup.toolkit.HeldPackage;
import dev.strixup.toolkit.NodeFiles;
import dev.strixup.toolkit.OsRelease;
import dev.strixup.toolkit.Packages;
import java.util.List;
import org.osgi.service.component.annotations.Component;

/**
 * Installs the distribution's nginx on the head. If the user has already installed nginx, it is
 * used but not managed.
 */
@Component(service = Step.class)
public final class InstallNginx extends GatewayStep {
  static final String PROGRAM = "/usr/sbin/nginx";
  static final HeldPackage PACKAGE = new HeldPackage("nginx", "nginx.service", List.of(PROGRAM));

  @Override
  public StepSpec<GatewaySettings> spec() {
    return step("package").after("host.packages", "metrics.package").may("Install nginx").build();
  }

  @Override
  Finding examine(Inspection<GatewaySettings> inspection) {
    Node head = inspection.node();
    if (PACKAGE.program(head).isPresent() && !PACKAGE.isHeld(head)) {
      return Finding.satisfied();
    }
    return NodeFiles.USER
        .read(head, OsRelease.PATH)
        .flatMap(text -> OsRelease.parse(text).packages())
        .map(packages -> PACKAGE.inspect(head, packages, words(packages)))
        .orElseGet(
            () -> Finding.needsOperator("The head has no " + PROGRAM, "", "Install nginx there."));
  }

  @Override
  public Removal removal(Inspection<GatewaySettings> inspection, Removal.Depth depth) {
    return PACKAGE.removal(inspection.node(), depth);
  }

  private static List<String> words(Packages packages) {
    return switch (packages) {
      case APT -> List.of("--no-install-recommends", "nginx");
      case DNF -> List.of("nginx-core");
    };
  }
}
