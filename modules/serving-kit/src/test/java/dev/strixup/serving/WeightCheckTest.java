package dev.strixup.serving;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import dev.strixup.api.Change;
import dev.strixup.api.Command;
import dev.strixup.api.Finding;
import dev.strixup.api.Inspection;
import dev.strixup.api.Node;
import dev.strixup.api.Problem;
import dev.strixup.containers.Container;
import dev.strixup.testkit.Program;
import dev.strixup.toolkit.Digest;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Real files, checksums and downloads, from a hub on loopback. */
class WeightCheckTest {
  private static final ServerNames NAMES = ServerNames.first("engine", 1);
  private static final Map<String, String> CONTENT = Map.of("a.gguf", "first", "b.gguf", "other");
  private static final Problem NONSENSE = new Problem("It babbles", "It said: xx", "Try again.");
  private static final String COMPARE = "Compare the weights with their checksums";

  // Replaces rsync over SSH. The source is HOST:PATH, and the last argument is the destination.
  private static final String RSYNC =
      "#!/bin/bash\nfrom=${*: -2:1}\ncp -L \"${from#*:}\" \"${!#}\"\n";

  private final List<String> downloads = new ArrayList<>();
  private final List<String> applied = new ArrayList<>();
  private LocalShell head;
  private LocalShell worker;
  private HttpServer hub;
  private boolean hubHasIt = true;
  private String serviceInputs = "one";
  private int restarts;
  private Model model = model("org/m", true);
  private List<Node> holders;

  @BeforeEach
  void start(@TempDir Path first, @TempDir Path second) throws IOException {
    head = new LocalShell(first, 0);
    worker = new LocalShell(second, 1);
    holders = List.of(head, worker);
    worker.write("bin/rsync", RSYNC);
    head.standIns.put(
        "service.sh",
        command -> {
          restarts += command.arguments().get(1).equals("restart") ? 1 : 0;
          return Program.prints("inputs=" + serviceInputs);
        });
    hub = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    hub.createContext(
        "/",
        exchange -> {
          String name = exchange.getRequestURI().getPath().replaceFirst(".*/", "");
          downloads.add(name);
          byte[] body = CONTENT.get(name).getBytes(UTF_8);
          exchange.sendResponseHeaders(hubHasIt ? 200 : 404, body.length);
          exchange.getResponseBody().write(body);
          exchange.close();
        });
    hub.start();
  }

  @AfterEach
  void stop() {
    hub.stop(0);
  }

  @Test
  void soundFilesAreReadOnceForEachFailureAndTheFailureSaysSo() {
    fetch();

    Problem parked = converge();
    converge();

    assertThat(parked.problem()).isEqualTo(NONSENSE.problem());
    assertThat(parked.evidence()).contains("on node1, node2 were checked, and match");
    assertThat(applied).containsExactly(COMPARE);
    assertThat(restarts).isZero();

    serviceInputs = "two";
    converge();
    assertThat(applied).containsExactly(COMPARE, COMPARE);
  }

  @Test
  void theHeadsDamagedFileIsDownloadedAgainAndAWorkersIsCopied() throws IOException {
    fetch();
    damage(head, "a.gguf");
    damage(worker, "a.gguf");
    damage(worker, "b.gguf");

    Problem stillFailing = converge();

    assertThat(applied)
        .containsExactly(
            COMPARE,
            "Replace the damaged a.gguf on node1",
            "Replace the damaged a.gguf, b.gguf on node2",
            "Restart strixup-engine with the repaired a.gguf on node1 (and 2 more)",
            "Compare the changed weights with their checksums");
    assertThat(downloads).containsExactly("a.gguf");
    assertThat(restarts).isOne();
    assertThat(cached(head, "a.gguf")).hasContent("first");
    assertThat(cached(worker, "b.gguf")).hasContent("other");
    assertThat(stillFailing.evidence()).contains("were checked");
  }

  @Test
  void anInspectionNamesAFileThatWasWrittenToWithoutReadingAny() throws IOException {
    fetch();
    damage(worker, "b.gguf");

    Problem cause = ((Finding.Drift) inspect()).cause().orElseThrow();

    assertThat(cause.problem()).contains("b.gguf on node2 may be damaged");
    assertThat(cause.remedy()).contains("strixup apply", "fetches a damaged file again");
    assertThat(worker.jobsStarted).doesNotContain("checksums");
  }

  @Test
  void damageAfterACheckIsFoundToo() throws IOException {
    fetch();
    converge();
    damage(head, "b.gguf");

    converge();

    assertThat(cached(head, "b.gguf")).hasContent("other");
  }

  @Test
  void aFileThatWasWrittenToIsKeptBesideItsReplacement() throws IOException {
    fetch();
    damage(head, "a.gguf");

    converge();

    assertThat(Path.of(cached(head, "a.gguf").toString().replace("/snapshots/", "/edited/")))
        .hasContent("xxxxx");
  }

  @Test
  void aFileThatCannotBeFetchedAgainIsNamedAndStays() throws IOException {
    fetch();
    damage(head, "a.gguf");
    hubHasIt = false;

    Problem parked = converge();

    assertThat(parked.problem())
        .isEqualTo("a.gguf on node1 is damaged, and fetching it again failed");
    assertThat(parked.evidence()).contains("expected " + Digest.sha256("first"), "HTTP 404");
    assertThat(cached(head, "a.gguf")).hasContent("xxxxx");
    assertThat(restarts).isZero();
  }

  @Test
  void replacingAFileThatStrixupDidNotFetchSaysSo() throws IOException {
    fetch();
    Files.delete(Path.of(head.cache().repository(model.id()), FetchedFiles.NAME));
    damage(head, "a.gguf");

    converge();

    assertThat(applied)
        .contains("Replace the damaged a.gguf (which was in the cache before) on node1");
  }

  @Test
  void theUsersOwnFileIsCheckedByItsNameAndNeverChanged() {
    String blob = head.home + "/ollama/sha256-" + Digest.sha256("first");
    head.write(blob, "xxxxx");
    head.link("mine/a.gguf", blob);
    head.write("mine/b.gguf", "other");
    model = model(head.home + "/mine", false);
    holders = List.of();

    Problem parked = converge();

    assertThat(parked.problem()).isEqualTo("a.gguf on node1 is damaged");
    assertThat(parked.remedy()).contains("does not change your own files");
    assertThat(Path.of(blob)).hasContent("xxxxx");
    assertThat(applied).containsExactly(COMPARE);
  }

  @Test
  void aFileWithNoKnownChecksumIsNotReadAndNotCalledSound() {
    CONTENT.forEach((name, text) -> head.write("mine/" + name, text));
    model = model(head.home + "/mine", false);
    holders = List.of();

    assertThat(converge().evidence()).contains("were not checked");
    assertThat(applied).isEmpty();
  }

  @Test
  void aWorkersCopyOfAFolderIsComparedWithTheOriginal() throws IOException {
    CONTENT.forEach((name, text) -> head.write("mine/" + name, text));
    model = model(head.home + "/mine", false);
    fetch();
    damage(worker, "b.gguf");

    assertThat(converge().evidence()).contains("match the files in " + model.id());
    assertThat(cached(worker, "b.gguf")).hasContent("other");
    assertThat(restarts).isOne();
  }

  @Test
  void runningChecksShowTheirProgress() {
    head.standIns.put("job.sh", command -> Program.prints("RUNNING 0 0\nRead 10 of 40 bytes\n"));
    worker.standIns.put("job.sh", command -> Program.prints("RUNNING 0 0\nRead 30 of 40 bytes\n"));

    assertThat(((Finding.Waiting) inspect()).fraction()).hasValue(0.5);
  }

  @Test
  void aCheckThatCannotRunLeavesTheFailureAsItWas() {
    fetch();
    head.run(Command.of("rm", cached(head, "a.gguf").toString()));

    Problem parked = converge();

    assertThat(parked.problem()).isEqualTo(NONSENSE.problem());
    assertThat(parked.evidence()).contains("could not be checked", "No such file");
  }

  /** Imitates a run with a model that keeps failing. It parks if the same drift repeats. */
  private Problem converge() {
    int before = applied.size();
    Finding finding = inspect();
    while (finding instanceof Finding.Drift drift) {
      Change change = drift.changes().get(0);
      if (applied.lastIndexOf(change.summary()) >= before) {
        return drift.cause().orElseThrow();
      }
      applied.add(change.summary());
      change.action().apply(head);
      finding = inspect();
    }
    return ((Finding.NeedsOperator) finding).problems().get(0);
  }

  private Finding inspect() {
    return new WeightCheck(inspection(0), source(), model, holders, NAMES)
        .afterFailure(new Finding.NeedsOperator(List.of(NONSENSE)));
  }

  private void fetch() {
    apply(
        head,
        source().isFolder()
            ? Transfer.takeIn(inspection(0), NAMES, model)
            : Transfer.download(inspection(0), NAMES, source(), model, model.files()));
    apply(worker, Transfer.copy(inspection(1), NAMES, model));
    downloads.clear();
  }

  private static void apply(LocalShell node, Finding drift) {
    ((Finding.Drift) drift).changes().forEach(change -> change.action().apply(node));
  }

  private void damage(LocalShell node, String name) throws IOException {
    // File times are only as fine as the kernel's tick.
    node.run(Command.of("sleep", "0.02"));
    Files.writeString(cached(node, name), "xxxxx");
  }

  private Path cached(LocalShell node, String name) {
    return Path.of(node.cache().snapshot(model), name);
  }

  private Inspection<String> inspection(int index) {
    return LocalShell.inspection(
        List.of(head, worker),
        index,
        Map.of(
            "node1 " + Container.CACHE,
            head.cache().folder(),
            "node2 " + Container.CACHE,
            worker.cache().folder(),
            Container.ADDRESS,
            "head",
            Transfer.SSH_CONFIG,
            "config"));
  }

  private ModelSource source() {
    String address = "http://127.0.0.1:" + hub.getAddress().getPort();
    return new ModelSource("engine", model.id(), "main", address, Optional.empty(), null);
  }

  private static Model model(String id, boolean listed) {
    return new Model(
        id,
        "c".repeat(40),
        CONTENT.keySet().stream()
            .sorted()
            .map(n -> new ModelFile(n, 5, listed ? Digest.sha256(CONTENT.get(n)) : "-"))
            .toList());
  }
}
