package dev.strixup.runtime.worker;

import static org.assertj.core.api.Assertions.assertThat;

import dev.strixup.api.Finding;
import dev.strixup.api.Secret;
import dev.strixup.runtime.Home;
import dev.strixup.runtime.fake.FakeCluster;
import dev.strixup.runtime.fake.FakeDaemon;
import dev.strixup.runtime.fake.FakeStep;
import dev.strixup.runtime.trust.SecretHandover;
import dev.strixup.ssh.Credentials;
import dev.strixup.workflows.Status;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RunSecretsTest {
  @RegisterExtension final FakeDaemon engine = new FakeDaemon(1);

  @ParameterizedTest
  @ValueSource(strings = {"192.168.100.2", "[hidden] by name alone"})
  void aFactThatHoldsASecretsTextIsUsedWholeAndShowsInNoHistory(String fact, @TempDir Path folder)
      throws IOException {
    Secret key =
        new Secret(
            Secret.Source.FILE, Files.writeString(folder.resolve("key"), "192.168\n").toString());
    FakeStep giver =
        FakeStep.of(
                "a.address",
                it ->
                    Finding.satisfied().note("The key is " + it.reveal(key)).fact("address", fact))
            .with(spec -> spec.gives("address"));
    FakeStep user =
        FakeStep.of(
                "b.keys",
                it ->
                    FakeStep.has(it.node(), it.fact("address"))
                        ? Finding.satisfied()
                        : Finding.drift(FakeStep.write(it.fact("address"))))
            .with(spec -> spec.needs("address"));

    Status status = engine.install(giver, user).apply();

    assertThat(engine.machine(0).has(fact)).isTrue();
    assertThat(status.notes()).extracting(Status.Note::text).containsExactly("The key is [secret]");
    assertThat(engine.ownEvents() + " " + engine.events())
        .contains("a.address", "[hidden]")
        .doesNotContain("192.168");
  }

  @Test
  void whatWasHandedOverStaysWhileTheRunIsParkedAndGoesWhenItEndsUnwatched() {
    Home home = engine.nodes().home();
    SecretHandover typed = new SecretHandover(home, FakeCluster.NAME);
    typed.hold(Credentials.Kind.SUDO_PASSWORD, "ops@node1", "typed-word");
    typed.deliver();
    engine.install(FakeStep.of("a.stuck", it -> Finding.needsOperator("No", "", ""))).apply();

    engine.calls().logins().forgetSecretsOfEnded(engine.runs()::busy);
    assertThat(SecretHandover.clusters(home)).containsExactly(FakeCluster.NAME);

    engine.cancel();
    engine.ended();
    engine.calls().logins().forgetSecretsOfEnded(engine.runs()::busy);
    assertThat(SecretHandover.clusters(home)).isEmpty();
    SecretHandover.clearAll(home);
  }
}
