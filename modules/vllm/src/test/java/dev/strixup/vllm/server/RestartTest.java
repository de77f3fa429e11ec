package dev.strixup.vllm.server;

import static org.assertj.core.api.Assertions.assertThat;

import dev.strixup.api.Finding;
import dev.strixup.testkit.Scenario;
import dev.strixup.toolkit.NodeFiles;
import dev.strixup.vllm.Choices;
import dev.strixup.vllm.FakeCluster;
import dev.strixup.vllm.settings.VllmSettings;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;

/** Which edits take the API away. */
class RestartTest {
  private static final String FOLDER = Choices.usual().names().unit().folder();

  private final FakeCluster cluster = new FakeCluster();
  private Scenario<VllmSettings> running = cluster.pinned(new StartService(), Choices.usual(), 2);

  @Test
  void hangSecondsIsHandedToTheSupervisorThatRuns() {
    running.converge();
    Scenario<VllmSettings> edited = edited(c -> c.hangSeconds = 900);

    assertThat(((Finding.Drift) edited.inspect(0)).facts()).isEmpty();
    edited.converge();

    assertThat(edited.applied()).containsExactly("Write ~/" + FOLDER + "/watch.json");
    assertThat(edited.node(0).files().get(FOLDER + "/watch.json")).contains("900");
  }

  @Test
  void settingsThatComeToTheSameServerChangeNothing() {
    running.converge();
    Scenario<VllmSettings> edited =
        edited(
            c -> {
              c.token = Optional.of(FakeCluster.SECRET);
              c.listen = "0.0.0.0";
              c.key = Optional.of(FakeCluster.SECRET);
              c.tensor = Optional.of(2);
              c.context = Optional.of(32768);
              c.trust = Optional.of(false);
            });

    edited.converge();

    assertThat(edited.applied()).isEmpty();
  }

  @Test
  void aRestartSaysThatClientsWaitAndAFirstStartDoesNot() {
    assertThat(((Finding.Drift) running.inspect(0)).facts()).isEmpty();
    running.converge();

    Finding finding = edited(c -> c.flags = List.of("--seed=1")).inspect(0);

    assertThat(((Finding.Drift) finding).facts().get("vllm.notice")).contains("Clients wait while");
  }

  private Scenario<VllmSettings> edited(Consumer<Choices> edit) {
    return cluster
        .scenario(new StartService(), Choices.with(edit), 2)
        .eachNode(
            node -> {
              running.node(node.index()).files().forEach(node::file);
              String applied = FOLDER + "/applied.json";
              if (node.index() == 0) {
                node.execute(
                    NodeFiles.USER.write(applied, "600", node.files().getOrDefault(applied, "")));
              }
              node.state().putAll(running.node(node.index()).state());
            });
  }
}
