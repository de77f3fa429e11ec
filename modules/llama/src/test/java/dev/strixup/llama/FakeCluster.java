package dev.strixup.llama;

import static org.assertj.core.api.Assertions.assertThat;

import dev.strixup.api.Command;
import dev.strixup.api.Finding;
import dev.strixup.api.Output;
import dev.strixup.api.Secret;
import dev.strixup.api.Step;
import dev.strixup.llama.model.CheckModel;
import dev.strixup.llama.server.StartService;
import dev.strixup.llama.settings.LlamaSettings;
import dev.strixup.testkit.FakeNode;
import dev.strixup.testkit.FakeServices;
import dev.strixup.testkit.Program;
import dev.strixup.testkit.Scenario;
import dev.strixup.toolkit.Json;
import dev.strixup.toolkit.Space;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Fake nodes with 124 GiB each, and a hub. A file's text on a node is its size. */
public final class FakeCluster {
  public static final String REPOSITORY = "org/model-GGUF";
  public static final Secret SECRET = new Secret(Secret.Source.ENV, "SECRET");

  /** 4 GiB of cache for the usual context. */
  public static final String SHAPE =
      "block_count=32 context_length=9000000 embedding_length=4096 attention.head_count=32 attention.head_count_kv=8";

  /** The repository's files, with their sizes in GiB. */
  public final Map<String, Integer> files =
      new TreeMap<>(
          Map.of(
              "README.md", 0,
              "imatrix_maker.gguf", 1,
              "mmproj-BF16.gguf", 1,
              "mmproj-F16.gguf", 1,
              "model-Q4_K_M.gguf", 60,
              "UD-Q6_K_XL/model-UD-Q6_K_XL-00001-of-00002.gguf", 70,
              "UD-Q6_K_XL/model-UD-Q6_K_XL-00002-of-00002.gguf", 60,
              "model-BF16.gguf", 400));

  public byte[] header = Gguf.header(SHAPE);

  /** The headers of the files that have another, by the end of their paths. */
  public final Map<String, byte[]> headers = new TreeMap<>();

  /** The user's own files, with their sizes in bytes. */
  public final Map<String, String> onEveryNode = new TreeMap<>();

  public long freeBytes = 900 * Space.GIB;
  public String accelerator = "rocm";
  public String offered = "draft-mtp ngram-mod rocm";
  public boolean gated;
  public String secret = "hf_accepted";

  public Scenario<LlamaSettings> scenario(
      Step<LlamaSettings> step, LlamaSettings settings, int nodes) {
    Scenario<LlamaSettings> scenario =
        Scenario.of(step, settings, nodes)
            .fact("toolbox.image", "registry.test/llama@sha256:a")
            .fact("toolbox.accelerator", accelerator)
            .fact("network.transport", "roce")
            .fact("llama.nodes", "" + nodes)
            .fact("llama.worker", "/bin/ggml-rpc-server")
            .fact("llama.options", "--load-mode --fit")
            .secret(SECRET, secret)
            .eachNode(FakeServices::install)
            .eachNode(this::teach);
    IntStream.range(0, nodes)
        .forEach(i -> scenario.fact(i, "network.address", "192.168.100." + (i + 1)));
    return scenario;
  }

  /** The same, after the model has been checked and pinned. */
  public Scenario<LlamaSettings> pinned(
      Step<LlamaSettings> step, LlamaSettings settings, int nodes) {
    Scenario<LlamaSettings> check = scenario(new CheckModel(), settings, nodes);
    assertThat(check.converge().get(0)).isInstanceOf(Finding.Satisfied.class);
    Scenario<LlamaSettings> scenario = scenario(step, settings, nodes);
    check.node(0).files().forEach(scenario.node(0)::file);
    return scenario;
  }

  /**
   * The same with the facts of that check, such as the number of nodes, and the image's options.
   */
  public Scenario<LlamaSettings> checked(
      Step<LlamaSettings> step, LlamaSettings settings, int nodes) {
    Scenario<LlamaSettings> check = scenario(new CheckModel(), settings, nodes);
    Finding finding = check.converge().get(0);
    assertThat(finding).isInstanceOf(Finding.Satisfied.class);
    Scenario<LlamaSettings> scenario =
        scenario(step, settings, nodes).fact("llama.options", offered);
    check.node(0).files().forEach(scenario.node(0)::file);
    ((Finding.Satisfied) finding).facts().forEach(scenario::fact);
    return scenario;
  }

  /** The head's command line once the service runs. */
  public String command(LlamaSettings settings, int nodes) {
    Scenario<LlamaSettings> scenario = checked(new StartService(), settings, nodes);
    scenario.converge();
    String config =
        scenario
            .node(0)
            .files()
            .getOrDefault(settings.names().unit().folder() + "/service.json", "");
    return String.join(
        " ",
        Json.list(Json.object(config).orElseThrow().getObject("stages"), "server", String.class));
  }

  private void teach(FakeNode node) {
    onEveryNode.forEach(node::file);
    long memory = 124 * Space.GIB;
    node.on("curl", command -> listing())
        .on("first-bytes.sh", this::firstBytes)
        .on("file-start.sh", command -> piece(command.arguments().subList(1, 4)))
        .on("memory.sh", command -> Program.prints(memory + "\n" + memory + "\n0\n"))
        .on("printenv", command -> Program.prints("/home/ops\n"))
        .on("free-space.sh", command -> Program.prints(freeBytes + "\n"))
        .on("find", command -> find(node, command.arguments()))
        .on("transfer.sh", command -> transfer(node, command.arguments()));
  }

  private Output listing() {
    String siblings =
        files.entrySet().stream()
            .map(
                file ->
                    "{\"rfilename\": \"%s\", \"size\": %d}"
                        .formatted(file.getKey(), file.getValue() * Space.GIB))
            .collect(Collectors.joining(", "));
    String body = "{\"sha\": \"%s\", \"siblings\": [%s]}".formatted("c".repeat(40), siblings);
    return new Output(0, body, "\nstatus 200 {}");
  }

  private Output firstBytes(Command command) {
    return gated && !command.input().equals("Authorization: Bearer hf_accepted")
        ? Program.fails(22, "curl: (22) The requested URL returned error: 401")
        : piece(List.of(command.arguments().get(1), command.arguments().get(2), "0"));
  }

  /** Of a file's header, given its path or URL, the length and the offset. */
  private Output piece(List<String> words) {
    byte[] all =
        headers.entrySet().stream()
            .filter(each -> words.get(0).endsWith(each.getKey()))
            .map(Map.Entry::getValue)
            .findFirst()
            .orElse(header);
    int from = Math.min(all.length, Integer.parseInt(words.get(2)));
    int to = Math.min(all.length, from + Integer.parseInt(words.get(1)));
    return Program.prints(
        Base64.getMimeEncoder().encodeToString(Arrays.copyOfRange(all, from, to)));
  }

  private static Output find(FakeNode node, List<String> words) {
    String folder = words.get(2) + "/";
    return Program.prints(
        node.files().entrySet().stream()
            .filter(file -> file.getKey().startsWith(folder) && !words.contains("-writable"))
            .map(
                file -> file.getValue() + " 1.0 " + file.getKey().substring(folder.length()) + "\n")
            .collect(Collectors.joining()));
  }

  private static Output transfer(FakeNode node, List<String> words) {
    for (int i = 5; i < words.size(); i += 4) {
      node.file(
          "%s/snapshots/%s/%s".formatted(words.get(1), words.get(2), words.get(i)),
          words.get(i + 1));
    }
    return Program.prints("");
  }
}
