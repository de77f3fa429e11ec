package example.motd;

import dev.strixup.api.Change;
import dev.strixup.api.Command;
import dev.strixup.api.Finding;
import dev.strixup.api.Inspection;
import dev.strixup.api.Step;
import dev.strixup.api.StepSpec;
import org.osgi.service.component.annotations.Component;

/** Each node greets a login with the user's text. */
@Component(service = Step.class)
public final class WriteMotd implements Step<MotdSettings> {
  private static final String FILE = "/etc/motd";

  @Override
  public StepSpec<MotdSettings> spec() {
    return StepSpec.of("motd.text", MotdSettings.class)
        .after("host.system")
        .before("kernel")
        .build();
  }

  @Override
  public Finding inspect(Inspection<MotdSettings> inspection) {
    String wanted = inspection.settings().text().strip() + "\n";
    if (inspection.node().probe(Command.of("cat", FILE)).stdout().equals(wanted)) {
      return Finding.satisfied();
    }
    Command write = Command.of("tee", FILE).withInput(wanted).asRoot();
    return Finding.drift(Change.of("Write " + FILE, write).withDiff("+ " + wanted));
  }
}
