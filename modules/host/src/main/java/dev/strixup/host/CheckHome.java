package dev.strixup.host;

import dev.strixup.api.Finding;
import dev.strixup.api.Inspection;
import dev.strixup.api.NoSettings;
import dev.strixup.api.Problem;
import dev.strixup.api.Step;
import dev.strixup.api.StepSpec;
import dev.strixup.toolkit.Ownership;
import java.util.List;
import org.osgi.service.component.annotations.Component;

/** Checks that the user can write to the folders for SSH keys, units and job records. */
@Component(service = Step.class)
public final class CheckHome implements Step<NoSettings> {
  @Override
  public StepSpec<NoSettings> spec() {
    return StepSpec.of("host.home", NoSettings.class).preflight().build();
  }

  @Override
  public Finding inspect(Inspection<NoSettings> inspection) {
    List<Problem> problems =
        Ownership.problem(
            inspection.node(),
            ".config/systemd/user",
            ".config/systemd/user/default.target.wants",
            ".local/share/strixup",
            ".local/state/strixup",
            ".local/state/strixup/jobs",
            ".ssh");
    return problems.isEmpty() ? Finding.satisfied() : new Finding.NeedsOperator(problems);
  }
}
