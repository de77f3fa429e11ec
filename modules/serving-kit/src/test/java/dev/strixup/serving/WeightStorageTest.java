package dev.strixup.serving;

import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import com.grack.nanojson.JsonWriter;
import dev.strixup.api.Change;
import dev.strixup.api.Command;
import dev.strixup.api.Node;
import dev.strixup.api.Storage;
import dev.strixup.toolkit.NodeFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** On real files, with real find and rm, in a temporary home. */
class WeightStorageTest {
  private static final Model OLD =
      model("a", file("m-Q4.gguf", 400, "1"), file("shared.json", 30, "2"));
  private static final Model NEW =
      model("b", file("m-Q4.gguf", 500, "3"), file("shared.json", 30, "2"));

  private static final String PART = "m-Q8-0000%d-of-00002.gguf";
  private static final Model SPLIT =
      model("c", file(PART.formatted(1), 10, "4"), file(PART.formatted(2), 20, "5"));
  private static final String RUNNING = "ActiveState=active\nUnitFileState=enabled";

  private Path home;
  private LocalShell node;
  private List<Node> nodes;

  @BeforeEach
  void makeNode(@TempDir Path folder) {
    home = folder;
    node = new LocalShell(home, 0);
    nodes = List.of(node);
  }

  @Test
  void anOldCommitGoesButForTheBlobsThatTheNewOneShares() {
    fetch(OLD);
    fetch(NEW);

    assertThat(prune(NEW)).isEqualTo(400);

    assertThat(repository().resolve("snapshots/" + OLD.commit())).doesNotExist();
    assertThat(CachedFiles.of(node, cache(), NEW).hasAll(NEW.files())).isTrue();
    assertThat(items(NEW))
        .extracting(Storage.Item::name, Storage.Item::use)
        .contains(tuple("org/m-GGUF:Q4", Storage.Use.NEEDED));
  }

  @Test
  void aModelThatNothingNeedsGoesWithoutATrace() {
    fetch(OLD);
    write(repository().resolve("partial/" + NEW.commit() + "/m-Q4.gguf"), 7);

    assertThat(prune()).isEqualTo(437);
    assertThat(repository()).doesNotExist();
  }

  @Test
  void aPartialFileStaysOrGoesWithItsNotesAndItsHolesFreeNothing() {
    Path partial = repository().resolve("partial/" + NEW.commit() + "/m-Q4.gguf");
    Path note = partial.resolveSibling("m-Q4.gguf.arrived-40-50");
    write(partial, 50);
    write(note, 0);

    assertThat(prune(NEW)).isZero();
    assertThat(note).exists();
    assertThat(prune()).isEqualTo(10);
    assertThat(repository()).doesNotExist();
  }

  @Test
  void whatTheUserHadBeforeStaysEvenIfStrixupServedIt() {
    put(OLD);
    fetch(OLD);
    fetch(NEW);

    assertThat(prune()).isEqualTo(500);
    assertThat(CachedFiles.of(node, cache(), OLD).hasAll(OLD.files())).isTrue();
    assertThat(items()).extracting(Storage.Item::use).containsOnly(Storage.Use.USERS);
  }

  @Test
  void whatTheUserHasAskedForSinceStays() throws IOException {
    fetch(OLD);
    Files.writeString(
        Files.createDirectories(repository().resolve("refs")).resolve("main"), OLD.commit());

    assertThat(items()).extracting(Storage.Item::use).containsOnly(Storage.Use.USERS);
  }

  @Test
  void aModelThatIsNotPinnedYetNeedsAllOfItsRepository() {
    fetch(OLD);
    Storage unpinned = storage(Optional.empty());

    assertThat(unpinned.items(unpinned.needs()))
        .extracting(Storage.Item::use)
        .containsOnly(Storage.Use.NEEDED);
  }

  @ParameterizedTest
  @CsvSource({
    "active, disabled, 500",
    "activating, disabled, 500",
    "inactive, enabled, 500",
    "failed, enabled, 500",
    "inactive, disabled, 930"
  })
  void whatAServiceUsesStaysThoughNoRecordNeedsIt(String active, String enabled, long freed) {
    fetch(OLD);
    fetch(NEW);
    String state = "ActiveState=%s\nUnitFileState=%s".formatted(active, enabled);
    serve(node, state, "server", "vllm", "serve", HubCache.IN_CONTAINER.snapshot(OLD));

    assertThat(prune()).isEqualTo(freed);
    assertThat(CachedFiles.of(node, cache(), OLD).hasAll(OLD.files())).isEqualTo(freed == 500);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SNAPSHOT/m-Q4.gguf",
        "BLOB",
        "HOME/a b, c/mine.gguf",
        "HOME/linked-cache/models--org--m-GGUF/snapshots/COMMIT/m-Q4.gguf",
        "HOME/a b, c",
        "~/a b, c/../a b, c/mine.gguf",
        "--mount=type=bind,\"source=HOME/a b, c/mine.gguf\",\"destination=/models/x\",readonly",
        "--volume=BLOB:/x:ro",
        "--lora-modules=name=SNAPSHOT/m-Q4.gguf",
        "/srv/other.gguf:1.0,SNAPSHOT/m-Q4.gguf:0.5",
        "{\"model\": \"SNAPSHOT/m-Q4.gguf\", \"tokens\": 3}"
      })
  void aPathIntoTheCacheKeepsItsFileForAServiceAndForARollback(String spelling) {
    fetch(OLD);
    node.link("a b, c/mine.gguf", "../between");
    node.link("between", cache().snapshot(OLD) + "/m-Q4.gguf");
    node.link("linked-cache", cache().folder());
    String word =
        spelling
            .replace("SNAPSHOT", cache().snapshot(OLD))
            .replace("BLOB", repository() + "/blobs/" + "1".repeat(64))
            .replace("COMMIT", OLD.commit())
            .replace("HOME", home.toString());

    Storage proven = storage(Optional.of(NEW), word);
    assertThat(storage(Optional.empty()).items(proven.needs()))
        .extracting(Storage.Item::name, Storage.Item::use)
        .containsExactly(
            tuple("org/m-GGUF:Q4", Storage.Use.NEEDED), tuple("org/m-GGUF", Storage.Use.UNUSED));

    serve(node, RUNNING, "server", word);
    assertThat(prune()).isEqualTo(30);
    assertThat(home.resolve("a b, c/mine.gguf")).hasSize(400);
  }

  @Test
  void theFirstPartOfASplitFileKeepsTheOthersAndTheMountedCacheKeepsNothing() {
    fetch(OLD);
    fetch(SPLIT);
    String first = HubCache.IN_CONTAINER.snapshot(SPLIT) + "/" + PART.formatted(1);
    serve(node, RUNNING, "server", "--hub-cache=" + cache().folder(), "--model", first, "/");

    assertThat(prune()).isEqualTo(430);
    assertThat(CachedFiles.of(node, cache(), SPLIT).hasAll(SPLIT.files())).isTrue();
  }

  @Test
  void aContainerThatNoUnitDescribesKeepsWhatItSeesUnderAnotherName() throws IOException {
    fetch(OLD);
    fetch(NEW);
    Path process = Files.createDirectories(home.resolve("proc/7/root"));
    // A hard link has the inode that a bind mount would show.
    Files.createLink(process.resolve("x.gguf"), repository().resolve("blobs/" + "3".repeat(64)));
    Files.writeString(process.resolveSibling("cmdline"), "llama-server\0-m\0/x.gguf\0");

    assertThat(prune()).isEqualTo(430);
    assertThat(Path.of(cache().snapshot(NEW), "m-Q4.gguf")).hasSize(500);
  }

  @Test
  void aWorkerWhoseRankRayPlacesKeepsWhatItsHeadServesOrElseTheWholeModel(@TempDir Path other) {
    LocalShell head = new LocalShell(other, 0);
    node = new LocalShell(home, 1);
    nodes = List.of(head, node);
    fetch(OLD);
    fetch(NEW);
    serve(node, RUNNING, "all-reduce", "python3");
    assertThat(prune()).isZero();

    serve(head, RUNNING, "server", "vllm", "serve", HubCache.IN_CONTAINER.snapshot(NEW));
    assertThat(prune()).isEqualTo(400);
  }

  @ParameterizedTest
  @CsvSource({
    "bin/systemctl, exit 1",
    ".local/share/strixup/engine/service.json, '{\"stages\": {'",
    ".local/share/strixup/engine/service.json, '{}'"
  })
  void nothingIsUnusedIfWhatIsInUseCannotBeRead(String path, String text) {
    fetch(OLD);
    serve(node, RUNNING, "server", "true");
    node.write(path, path.startsWith("bin") ? "#!/bin/sh\n" + text : text);

    assertThat(items())
        .isNotEmpty()
        .allMatch(item -> item.use() == Storage.Use.NEEDED)
        .allMatch(item -> item.name().contains("could not tell what is in use"));
  }

  private static void serve(LocalShell on, String state, String stage, String... words) {
    on.write(".config/systemd/user/strixup-engine.service", "");
    on.write("bin/systemctl", "#!/bin/sh\necho '" + state + "\nExecStart=supervisor.py run'");
    Map<String, Object> config =
        Map.of("model", OLD.id(), "cluster", "hash", "stages", Map.of(stage, List.of(words)));
    on.write(".local/share/strixup/engine/service.json", JsonWriter.string(config));
  }

  private long prune(Model... needed) {
    List<Storage.Item> unused =
        items(needed).stream().filter(item -> item.use() == Storage.Use.UNUSED).toList();
    unused.forEach(item -> item.deletion().apply(node));
    return unused.stream().mapToLong(Storage.Item::bytes).sum();
  }

  private List<Storage.Item> items(Model... needed) {
    return storage(Optional.empty())
        .items(
            Stream.of(needed)
                .flatMap(model -> storage(Optional.of(model)).needs().stream())
                .collect(toSet()));
  }

  private Storage storage(Optional<Model> model, String... arguments) {
    ModelSource source = new ModelSource("", OLD.id(), "main", "", Optional.empty(), null);
    return new WeightStorage(
        LocalShell.inspection(nodes, node.index(), Map.of()),
        ServerNames.first("engine", 1),
        List.of(source),
        any -> model,
        List.of(arguments));
  }

  private void fetch(Model model) {
    new FetchedFiles(repository().toString())
        .notedBefore(Change.of("Fetch", shell -> put(model)), model)
        .action()
        .apply(node);
  }

  private void put(Model model) {
    for (ModelFile file : model.files()) {
      write(repository().resolve("blobs/" + file.digest()), file.size());
      node.run(Command.of("mkdir", "-p", cache().snapshot(model)));
      node.run(
          Command.of(
              "ln",
              "-sf",
              "../../blobs/" + file.digest(),
              cache().snapshot(model) + "/" + file.name()));
    }
  }

  private void write(Path file, long size) {
    node.run(NodeFiles.USER.write(file.toString(), "644", "x".repeat((int) size)));
  }

  private HubCache cache() {
    return new HubCache(home.resolve(HubCache.DEFAULT.folder()).toString());
  }

  private Path repository() {
    return Path.of(cache().repository(OLD.id()));
  }

  private static Model model(String commit, ModelFile... files) {
    return new Model("org/m-GGUF", commit.repeat(40), List.of(files));
  }

  private static ModelFile file(String name, long size, String digest) {
    return new ModelFile(name, size, digest.repeat(64));
  }
}
