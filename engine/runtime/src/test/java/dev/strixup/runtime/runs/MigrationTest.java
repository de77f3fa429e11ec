package dev.strixup.runtime.runs;

import static dev.strixup.runtime.fake.Recorded.assertNothingLost;
import static org.assertj.core.api.Assertions.assertThat;

import dev.strixup.runtime.Home;
import dev.strixup.runtime.Json;
import dev.strixup.runtime.PrivateFiles;
import dev.strixup.runtime.cluster.Cluster;
import dev.strixup.runtime.fake.FakeCluster;
import dev.strixup.runtime.fake.Recorded;
import dev.strixup.runtime.fake.RecordedServer;
import dev.strixup.runtime.nodes.ClusterAccess;
import dev.strixup.runtime.record.BenchResults;
import dev.strixup.runtime.record.ClusterFolder;
import dev.strixup.runtime.record.RecordView;
import dev.strixup.runtime.record.Recorder;
import dev.strixup.runtime.state.Applied;
import dev.strixup.runtime.state.Manifest;
import dev.strixup.runtime.state.OneOff;
import dev.strixup.runtime.state.RunKind;
import dev.strixup.runtime.state.RunLine;
import dev.strixup.runtime.state.States;
import dev.strixup.runtime.trust.SecretHandover;
import dev.strixup.runtime.watch.WatchRecord;
import dev.strixup.runtime.watch.WatchSpec;
import dev.strixup.runtime.watch.Webhook;
import dev.strixup.ssh.Connections;
import dev.strixup.ssh.Credentials;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** How earlier releases' state folders and histories are read, and what is written to the nodes. */
class MigrationTest {
  private static final String NAME = "attic";

  @RegisterExtension final FakeCluster nodes = new FakeCluster(2);
  @TempDir Path folder;

  private Home home;
  private Cluster file;

  @BeforeEach
  void copyStateFolder() throws IOException {
    home = Recorded.home(Recorded.SECOND_RELEASE, folder);
    file = new EarlierStates(home, Optional.empty()).file(NAME).orElseThrow();
  }

  /** Each state is given by its last flag. The files of step 12 are those of the folder itself. */
  @ParameterizedTest
  @CsvSource({
    "'', '', 0.8, 0.6, 0.6, false, false",
    "'', child-in-flight trial-in-flight, 0.8, 0.6, 0.6, false, false",
    "settled, '', 0.6, 0.6, 0.5, true, false",
    "down, '', 0.6, 0.6, 0.5, false, true",
    "down, down, 0.6, 0.6, 0.5, false, true",
    "upgraded, '', 0.5, 0.5, 0.5, true, false",
    "upgraded, upgrade-changed, 0.5, 0.5, 0.5, true, false",
    "parked, '', 0.5, 0.5, none, true, false",
    "parked, child-failed trial-parked, 0.5, 0.5, none, true, false"
  })
  void theStatesOfTheSecondReleaseAreRead(
      String moment,
      String histories,
      String applied,
      String good,
      String rollback,
      boolean settled,
      boolean down)
      throws IOException {
    goBackTo(moment);
    States states;
    try (RecordedServer server = server(histories)) {
      states =
          new EarlierStates(
                  home,
                  Optional.of(new Runs(server.client(), home).earlier())
                      .filter(any -> !histories.isEmpty()))
              .read(file);
    }

    assertThat(
            Stream.of(
                    states.lastApplied().map(Applied::cluster),
                    states.lastGood(),
                    states.rollbackTarget())
                .map(state -> state.map(MigrationTest::lastFlag).orElse("none")))
        .containsExactly(applied, good, rollback);
    assertThat(states).returns(settled, States::settled).returns(down, States::down);
    assertThat(states.skipped().entries())
        .singleElement()
        .matches(bad -> bad.version().startsWith("sha256:ed9841"));
  }

  @Test
  void theStateBeforeAnUpgradeKeepsItsImage() throws IOException {
    goBackTo("upgraded");

    States states = fromFiles(file);

    assertThat(states.beforeUpgrade()).isEqualTo(states.previous());
    assertThat(states.rollbackTarget().orElseThrow().versions().entries())
        .singleElement()
        .matches(old -> old.version().startsWith("sha256:284f99"));
  }

  @Test
  void theSameNodesAreFoundUnderANewNameAndOtherNodesAreNot() {
    assertThat(fromFiles(new Cluster("cellar", "/", file.nodes(), Map.of(), List.of(), List.of())))
        .isEqualTo(fromFiles(file));
    assertThat(
            fromFiles(file.on(List.of(new Cluster.Member("node1", FakeCluster.endpoint("node1"))))))
        .isEqualTo(States.NONE);
  }

  @ParameterizedTest
  @CsvSource({"1, false, false", "1, true, true", "0, false, true"})
  void aDroppedNodeIsLeftAloneWhileAnotherClusterHasIt(
      int firstNodeOfOther, boolean otherIsDown, boolean visited) throws IOException {
    goBackTo("down");
    Cluster other =
        new Cluster(
            "cellar",
            "/",
            file.nodes().subList(firstNodeOfOther, 2),
            Map.of(),
            List.of(),
            List.of());
    Manifest manifest =
        otherIsDown
            ? new Leftovers(other, Optional.empty(), Map.of()).down(OneOff.DOWN)
            : Manifest.of(other);
    PrivateFiles.write(
        new ClusterFolder(home, "cellar").file("applied.json"),
        Json.write(new EarlierStates.AppliedFile(manifest, List.of(other), 0, true)));
    Cluster shrunk = file.on(file.nodes().subList(0, 1)).with(List.of());

    Manifest apply = new Leftovers(shrunk, fromFiles(shrunk).lastApplied(), Map.of()).apply();

    assertThat(apply.teardowns().containsKey(OneOff.DROPPED_NODES.id())).isEqualTo(visited);
  }

  @Test
  void itsRunsAreListedWithTheirKindsAndOutcomes() throws IOException {
    try (RecordedServer server =
        server(
            "trial-changed child-ended upgrade-restored upgrade-changed rollback trial-edited child-failed restart prune trial-cancelled repair down trial-in-flight child-in-flight")) {
      assertThat(new Runs(server.client(), home).earlier().lines(NAME))
          .extracting(run -> run.number() + " " + run.kind().word() + " " + run.outcome())
          .containsExactly(
              "1 apply done",
              "2 upgrade restored",
              "3 upgrade done",
              "4 rollback done",
              "5 apply done",
              "6 restart done",
              "7 prune done",
              "8 apply restored",
              "9 mend done",
              "10 down done",
              "11 apply running");
    }
  }

  @Test
  void theNextRunGivesTheStatesAndTheResultsToAComputerThatHasNothing() throws IOException {
    goBackTo("settled");
    Path proven = new ClusterFolder(home, NAME).file("proven.json");
    String before = Files.readString(proven);
    try (Connections connections =
        new Connections(
            (endpoint, credentials, patience) ->
                nodes.machine(file.nodeNames().indexOf(endpoint.destination())).connect(),
            Credentials.NONE)) {
      ClusterAccess access =
          new ClusterAccess(Manifest.of(file), connections, new SecretHandover(home, NAME));
      RecordView view = new RecordView(home, access, Map.of(), () -> fromFiles(file));
      NextRun next = new Request.Down(false, false).plan(new RunPlanner(view, access, Map.of()));

      Recorder.around(home, access.to(next.withoutEngine(view.record())), line -> {}, () -> {});

      States read = new RecordView(nodes.home(), access, Map.of(), () -> States.NONE).states();
      assertThat(Stream.of(read.good(), read.previous()).map(MigrationTest::lastFlag))
          .containsExactly("0.6", "0.5");
      assertThat(read.skipped()).isEqualTo(fromFiles(file).skipped());
      assertThat(new BenchResults(nodes.home(), access).all())
          .hasSize(5)
          .isEqualTo(new BenchResults(home, access).all());
    }
    assertThat(proven).hasContent(before);
  }

  @Test
  void theWatchKeepsItsWebhookAndRemembersItsAlertAndItsRepair() throws IOException {
    assertThat(WatchSpec.read(home, NAME).orElseThrow())
        .returns(3600L, WatchSpec::everySeconds)
        .returns(true, WatchSpec::mend);
    goBackTo("alerted");

    WatchSpec spec = WatchSpec.read(home, NAME).orElseThrow();
    WatchRecord record = WatchRecord.read(home, NAME);

    assertThat(record.alarmed()).isEqualTo(spec.webhook()).isNotEqualTo(Webhook.NONE);
    assertThat(record.mending().tries()).isEqualTo(1);
    assertNothingLost(
        Files.readString(new ClusterFolder(home, NAME).file("watch.json")), Json.write(spec));
    assertNothingLost(
        Files.readString(new ClusterFolder(home, NAME).file("watched.json")), Json.write(record));
  }

  /** The first release kept no files, so its history is the only source. */
  @ParameterizedTest
  @CsvSource({
    "attic, parked, false",
    "attic, resumed, true",
    "chain, continued-1 continued-2, true"
  })
  void theStateOfTheFirstReleaseIsReadFromItsHistory(String name, String histories, boolean proven)
      throws IOException {
    Home first = Recorded.home(folder.resolve("first"));
    String[] names =
        Stream.of(histories.split(" ")).map(it -> "7c1934b-" + it).toArray(String[]::new);
    Cluster applied =
        Json.read(
            RecordedServer.replayBringUp(Recorded.history(names[0] + ".json.gz")).manifest(),
            Cluster.class);

    try (RecordedServer server = new RecordedServer(names)) {
      EarlierRuns runs = new Runs(server.client(), first).earlier();
      States states = new EarlierStates(first, Optional.of(runs)).read(applied);

      assertThat(states.lastApplied().orElseThrow().cluster().sections())
          .isEqualTo(applied.sections());
      assertThat(states.isGood(applied)).isEqualTo(proven);
      assertThat(states.settled()).isEqualTo(proven);
      assertThat(runs.lines(name)).singleElement().returns(RunKind.APPLY, RunLine::kind);
    }
  }

  private States fromFiles(Cluster cluster) {
    return new EarlierStates(home, Optional.empty()).read(cluster);
  }

  private void goBackTo(String moment) throws IOException {
    if (!moment.isEmpty()) {
      for (Path then :
          PrivateFiles.list(Recorded.SECOND_RELEASE.resolve("earlier").resolve(moment))) {
        PrivateFiles.write(
            new ClusterFolder(home, NAME).file(then.getFileName().toString()),
            Files.readString(then));
      }
    }
  }

  private static RecordedServer server(String histories) throws IOException {
    return new RecordedServer(
        Stream.of(histories.split(" "))
            .filter(name -> !name.isEmpty())
            .map(name -> "93d5bf6-" + name)
            .toArray(String[]::new));
  }

  private static String lastFlag(Cluster state) {
    return Json.tree(state.sections()).at("/llama/flags/1").asText();
  }
}
