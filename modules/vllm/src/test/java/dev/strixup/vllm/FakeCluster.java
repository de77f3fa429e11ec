package dev.strixup.vllm;

import static org.assertj.core.api.Assertions.assertThat;

import dev.strixup.api.Command;
import dev.strixup.api.Finding;
import dev.strixup.api.Output;
import dev.strixup.api.Secret;
import dev.strixup.api.Step;
import dev.strixup.serving.HubCache;
import dev.strixup.serving.Model;
import dev.strixup.testkit.FakeNode;
import dev.strixup.testkit.FakeServices;
import dev.strixup.testkit.Program;
import dev.strixup.testkit.Scenario;
import dev.strixup.toolkit.Json;
import dev.strixup.toolkit.Space;
import dev.strixup.vllm.model.CheckModel;
import dev.strixup.vllm.server.StartService;
import dev.strixup.vllm.settings.VllmSettings;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Fake nodes with 124 GiB each, and a hub. A file of size N holds the text "size N". */
public final class FakeCluster {
  public static final String MODEL = "org/model";
  public static final String COMMIT = "c".repeat(40);
  public static final String SNAPSHOT = snapshot(HubCache.DEFAULT.folder());
  public static final String DEFAULT_CACHE = "/home/ops/" + HubCache.DEFAULT.folder();
  public static final Secret SECRET = new Secret(Secret.Source.ENV, "SECRET");

  public long weightBytes = 10 * Space.GIB;
  public long freeBytes = 900 * Space.GIB;
  public long ramBytes = 128 * Space.GIB;
  public long gttBytes = 124 * Space.GIB;
  long vramBytes = Space.GIB / 2;
  public int heads = 32;
  public String commit = COMMIT;

  /** More keys of config.json, each followed by a comma. */
  public String moreConfig = "";

  /** More files of the repository, with their texts. */
  public final Map<String, String> moreFiles = new TreeMap<>();

  /** The config.json of other repositories, whose weights are as large as the model's. */
  public final Map<String, String> otherModels = new TreeMap<>();

  public String accelerator = "rocm";
  public String transport = "roce";
  public boolean gated;
  public boolean hubDown;
  public String secret = "hf_accepted";

  public Scenario<VllmSettings> scenario(
      Step<VllmSettings> step, VllmSettings settings, int nodes) {
    Scenario<VllmSettings> scenario =
        Scenario.of(step, settings, nodes)
            .fact("toolbox.image", "registry.test/vllm@sha256:a")
            .fact("toolbox.accelerator", accelerator)
            .fact("network.transport", transport)
            .fact("host.ssh-config", ".ssh/strixup")
            .fact("ray.address", "192.168.100.1:6379")
            .fact("ray.token-file", "/strixup/ray/token")
            .fact("ray.service", "strixup-ray")
            .secret(SECRET, secret)
            .eachNode(FakeServices::install)
            .eachNode(this::teach);
    IntStream.range(0, nodes)
        .forEach(i -> scenario.fact(i, "network.address", "192.168.100." + (i + 1)));
    return scenario;
  }

  /** The same, after the model has been checked and pinned. */
  public Scenario<VllmSettings> pinned(Step<VllmSettings> step, VllmSettings settings, int nodes) {
    Scenario<VllmSettings> check = scenario(new CheckModel(), settings, nodes);
    assertThat(check.converge().get(0)).isInstanceOf(Finding.Satisfied.class);
    Scenario<VllmSettings> scenario = scenario(step, settings, nodes);
    check.node(0).files().forEach(scenario.node(0)::file);
    return scenario;
  }

  /** The head's command line once the service runs, given the facts of the model's check. */
  public String command(VllmSettings settings, int nodes) {
    Scenario<VllmSettings> check = scenario(new CheckModel(), settings, nodes);
    Finding finding = check.converge().get(0);
    assertThat(finding).isInstanceOf(Finding.Satisfied.class);
    Scenario<VllmSettings> scenario = scenario(new StartService(), settings, nodes);
    check.node(0).files().forEach(scenario.node(0)::file);
    ((Finding.Satisfied) finding).facts().forEach(scenario::fact);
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

  public static String snapshot(String cache) {
    return new HubCache(cache).snapshot(new Model(MODEL, COMMIT, List.of()));
  }

  /** Gives the node's login these variables, each as NAME=VALUE. */
  public static void login(FakeNode node, String... variables) {
    node.on(
        "login-environment.sh",
        command -> Program.prints("HOME=/home/ops\0" + String.join("\0", variables)));
  }

  public static boolean ran(FakeNode node, String program) {
    return node.commands().stream().anyMatch(command -> command.arguments().contains(program));
  }

  /** Leaves the model in a cache, as the hub's client does. */
  public void download(FakeNode node, String cache) {
    node.file(new HubCache(cache).repository(MODEL) + "/refs/main", COMMIT)
        .file(snapshot(cache) + "/config.json", config())
        .file(snapshot(cache) + "/model.safetensors", "size " + weightBytes);
  }

  /** Lets a server with the usual settings run on the head, having failed to start so often. */
  public void serve(FakeNode head, int failures) {
    Scenario<VllmSettings> started = pinned(new StartService(), Choices.usual(), 2);
    started.converge();
    String config =
        started.node(0).files().get(Choices.usual().names().unit().folder() + "/service.json");
    String both = "{\"state\": {\"failures\": %d}, \"config\": %s}".formatted(failures, config);
    head.on("running.sh", command -> Program.prints(both));
  }

  /** An answer, as curl gives it to the toolkit. */
  private static Output answer(int status, String body) {
    return new Output(0, body, "\nstatus " + status + " {}");
  }

  public String config() {
    return """
        {%s"num_attention_heads": %d, "hidden_size": %d, "num_hidden_layers": 32,
         "max_position_embeddings": 131072, "limit": [0.0, Infinity]}
        """
        .formatted(moreConfig, heads, heads * 128);
  }

  private void teach(FakeNode node) {
    node.on("curl", this::hub)
        .on(
            "memory.sh",
            command -> Program.prints(ramBytes + "\n" + gttBytes + "\n" + vramBytes + "\n"))
        .on("printenv", command -> Program.prints("/home/ops\n"))
        .on("free-space.sh", command -> Program.prints(freeBytes + "\n"))
        .on(
            "find",
            command ->
                command.arguments().contains("-writable")
                    ? Program.prints("")
                    : find(node, command.arguments().get(2) + "/"))
        .on("transfer.sh", command -> transfer(node, command.arguments()))
        .on(
            "container.sh",
            command -> {
              node.file(SNAPSHOT + "/config.json", config());
              return Program.prints("");
            });
  }

  private Output hub(Command command) {
    String url = command.arguments().get(command.arguments().size() - 1);
    if (hubDown) {
      return new Output(7, "", "curl: (7) Failed to connect\nstatus 000 {}");
    }
    Optional<String> other =
        otherModels.keySet().stream().filter(id -> url.contains(id + "/")).findFirst();
    String config = other.map(otherModels::get).orElseGet(this::config);
    if (other.isEmpty() && !url.contains(MODEL + "/") && !url.contains("gpt-oss")) {
      return answer(401, "Repository not found");
    }
    if (url.startsWith("http://hub.test/api/")) {
      return answer(
          200,
          """
          {"sha": "%s", "siblings": [%s
            {"rfilename": "config.json", "size": %d, "blobId": "%s"},
            {"rfilename": "original/model.safetensors", "size": 99},
            {"rfilename": "model.safetensors", "size": %d, "lfs": {"sha256": "%s"}}]}
          """
              .formatted(
                  commit,
                  siblings(),
                  config.length(),
                  "1".repeat(40),
                  weightBytes,
                  "2".repeat(64)));
    }
    if (gated && !command.input().equals("Authorization: Bearer hf_accepted")) {
      return answer(command.input().isEmpty() ? 401 : 403, "restricted");
    }
    return answer(200, moreFiles.getOrDefault(url.replaceFirst(".*/resolve/\\w+/", ""), config));
  }

  private String siblings() {
    return moreFiles.entrySet().stream()
        .map(
            file ->
                "{\"rfilename\": \"%s\", \"size\": %d},"
                    .formatted(file.getKey(), file.getValue().length()))
        .collect(Collectors.joining());
  }

  private static Output find(FakeNode node, String folder) {
    StringBuilder lines = new StringBuilder();
    node.files()
        .forEach(
            (path, text) -> {
              if (path.startsWith(folder)) {
                String size = text.startsWith("size ") ? text.substring(5) : "" + text.length();
                lines.append(size + " 1.0 " + path.substring(folder.length()) + "\n");
              }
            });
    return Program.prints(lines.toString());
  }

  private static Output transfer(FakeNode node, List<String> words) {
    for (int i = 5; i < words.size(); i += 4) {
      node.file(
          words.get(1) + "/snapshots/" + words.get(2) + "/" + words.get(i),
          "size " + words.get(i + 1));
      node.state().put("source of " + words.get(i), words.get(i + 3));
    }
    return Program.prints("");
  }
}
