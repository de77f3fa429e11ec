package dev.strixup.serving.service;

import com.grack.nanojson.JsonWriter;
import dev.strixup.api.Change;
import dev.strixup.api.Command;
import dev.strixup.api.Finding;
import dev.strixup.api.Inspection;
import dev.strixup.api.Node;
import dev.strixup.api.Removal;
import dev.strixup.containers.Container;
import dev.strixup.containers.PortFilter;
import dev.strixup.containers.UserService;
import dev.strixup.toolkit.Json;
import dev.strixup.toolkit.ManagedFile;
import dev.strixup.toolkit.NodeFiles;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.TreeMap;

/**
 * An engine's service on the nodes that serve. The engine brings {@code supervisor.py}, which takes
 * the verbs run, clean, state and complete.
 */
public record Supervisor(PortFilter guard) {
  /** Where the head's supervisor waits for the others, on the fabric. */
  public static final int PORT = 29400;

  private static final String ORDERS = "service.json";

  private static final List<String> PARTS =
      List.of(
          "head.py",
          "member.py",
          "link.py",
          "stage.py",
          "signatures.py",
          "endpoint.py",
          "proof.py",
          "watchdog.py",
          "verbs.py");

  public UserService unit() {
    return guard.service();
  }

  public List<String> command(String verb) {
    return List.of("/usr/bin/python3", "-B", unit().folder() + "/supervisor.py", verb);
  }

  /** Empty unless it runs. */
  public Optional<SupervisorReport> report(Node node) {
    return Json.object(node.probe(Command.of(command("state"))).stdout())
        .map(SupervisorReport::new);
  }

  /** What the model of the installed service is for. Earlier releases served only chat models. */
  public Task task(Node head) {
    return Task.named(
        NodeFiles.USER
            .read(head, unit().folder() + "/" + ORDERS)
            .flatMap(Json::object)
            .map(orders -> orders.getString("task"))
            .orElse(Task.CHAT.toString()));
  }

  /** The Python files that the engine's {@code supervisor.py} builds on. */
  public List<ManagedFile> parts() {
    return PARTS.stream()
        .map(name -> unit().file(name, Command.resource(Supervisor.class, name)))
        .toList();
  }

  /** The key's file, on the head of an API that has one. */
  public Optional<ManagedFile> keyFile(Inspection<?> inspection, Api api) {
    return inspection.node().isHead()
        ? api.revealKey(inspection).map(key -> unit().file("key/key", key).asSecret())
        : Optional.empty();
  }

  /**
   * The file that the inspected node's supervisor reads.
   *
   * @param own what only the engine knows: the model, the stages, and a hash, {@code cluster}, that
   *     is the same on all nodes that may form one server
   */
  public ManagedFile orders(
      Inspection<?> inspection, List<Node> members, Api api, Task task, Map<String, Object> own) {
    Map<String, Object> orders = new TreeMap<>(own);
    orders.put("task", task.toString());
    orders.put("url", api.url(inspection.head()));
    orders.put("nodes", members.stream().map(Node::name).toList());
    orders.put("rank", inspection.node().index());
    orders.put("head", inspection.fact(inspection.head(), Container.ADDRESS));
    orders.put("port", PORT);
    orders.put("apiHost", api.ownAddress());
    orders.put("apiPort", api.port());
    orders.put("keyed", inspection.node().isHead() && api.key().isPresent());
    orders.put(
        "remove",
        List.of(
            "podman",
            "--events-backend=none",
            "rm",
            "--force",
            "--ignore",
            "--time=0",
            unit().name()));
    return unit().file(ORDERS, JsonWriter.indent("  ").string().value(orders).done() + "\n");
  }

  public UserService.Definition definition(String description, List<ManagedFile> files) {
    return new UserService.Definition(description, command("run"), command("clean"), files);
  }

  /** For a node that serves: the service runs as defined, behind its guard. */
  public Finding inspect(
      Inspection<?> inspection, Api api, int hangSeconds, UserService.Definition defined) {
    Node node = inspection.node();
    UserService.Definition wanted = node.isHead() ? watching(defined, hangSeconds) : defined;
    Finding finding =
        guard.inspectWithService(
            inspection,
            wanted,
            node.isHead() ? OptionalInt.of(PORT) : OptionalInt.empty(),
            node.isHead() && api.isExposed() ? OptionalInt.of(api.port()) : OptionalInt.empty());
    String key = unit().folder() + "/key";
    if (finding instanceof Finding.Satisfied
        && api.key().isEmpty()
        && node.probe(Command.of("test", "-e", key)).ok()) {
      return Finding.drift(Change.of("Delete the old API key", Command.of("rm", "-rf", "--", key)));
    }
    return unit().noticeOfRestart(finding, Notice.AWAY);
  }

  private UserService.Definition watching(UserService.Definition defined, int hangSeconds) {
    String watch = JsonWriter.string(Map.of("hangSeconds", hangSeconds)) + "\n";
    return new UserService.Definition(
        defined.description(),
        defined.command(),
        defined.cleanup(),
        defined.files(),
        List.of(unit().file("watch.json", watch)));
  }

  /** For a node that has no part in serving: the service is stopped. */
  public Finding inspectUnused(Node node) {
    List<Change> stop = guard.removalWithService(node, Removal.Depth.STOP).changes();
    return stop.isEmpty() ? Finding.satisfied() : Finding.drift(stop);
  }
}
