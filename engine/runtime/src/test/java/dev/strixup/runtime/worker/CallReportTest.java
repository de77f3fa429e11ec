package dev.strixup.runtime.worker;

import static org.assertj.core.api.Assertions.assertThat;

import dev.strixup.api.Change;
import dev.strixup.api.Finding;
import dev.strixup.api.Problem;
import dev.strixup.api.Secret;
import dev.strixup.api.Table;
import dev.strixup.runtime.Home;
import dev.strixup.runtime.Json;
import dev.strixup.runtime.trust.SecretHandover;
import dev.strixup.runtime.trust.Signatures;
import dev.strixup.workflows.Call;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CallReportTest {
  @Test
  void aSecretThatAStepRepeatsReachesNoOutcome(@TempDir Path folder) throws IOException {
    Path file = Files.writeString(folder.resolve("token"), "planted-value\n");
    Home home = Home.of(folder, Map.of("STRIXUP_HOME", folder.toString()));
    SecretHandover handover = new SecretHandover(home, "attic");
    String secret = handover.reveal(new Secret(Secret.Source.FILE, file.toString()));
    Problem problem = new Problem(secret, "x".repeat(995) + secret + "x".repeat(9_000), secret);
    CallReport report =
        new CallReport(
            new Call(Call.Verb.INSPECT, "", "", "", 0, "n0", List.of(), List.of(), "", ""),
            "a.one",
            new Signatures("k".repeat(32)),
            handover.secrets());
    for (Finding finding :
        List.of(
            Finding.satisfied()
                .fact("a", secret)
                .note(secret)
                .warning(problem)
                .table(Table.of("k", "t", Table.text("f", "h")).row(secret)),
            Finding.drift(Change.of(secret, shell -> {})).because(problem),
            Finding.waiting(secret),
            Finding.needsReboot(secret).warning(problem),
            new Finding.NeedsOperator(List.of(problem)))) {
      assertThat(Json.write(report.found(finding))).contains("[secret]").doesNotContain("plant");
    }
  }
}
