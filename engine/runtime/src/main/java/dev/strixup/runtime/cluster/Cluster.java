package dev.strixup.runtime.cluster;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.strixup.api.Placement;
import dev.strixup.api.Scope;
import dev.strixup.api.Secret;
import dev.strixup.runtime.settings.Binder;
import dev.strixup.runtime.settings.Value;
import dev.strixup.ssh.Endpoint;
import dev.strixup.workflows.Plan;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A state of a cluster: its file, checked and resolved. It is stored in histories and in the
 * record, so it holds no secret, and its fields must not be renamed.
 *
 * @param folder the base of the file's relative paths
 * @param sections each chosen module's settings as typed, by {@link Value#plain}; and {@link
 *     Models#KEY}, with each model's sections and the defaults that they take from the top
 * @param steps the steps that bring the nodes to this state, in order
 * @param required the modules that run because others require them, and so need no section. Like
 *     the steps, they follow from the installed bundles
 * @param versions the pinned versions; anything else keeps the version that the nodes have
 * @param allowed for a state from the record, the only secrets that it may read
 * @param placement where its models run, if it has {@code models}
 * @param scope set if this is a cluster {@linkplain #in as one server sees it}
 */
public record Cluster(
    String name,
    String folder,
    List<Member> nodes,
    Map<String, Object> sections,
    List<String> waived,
    List<Plan.Entry> steps,
    @JsonInclude(JsonInclude.Include.NON_EMPTY) List<Requirement> required,
    @JsonInclude(JsonInclude.Include.NON_EMPTY) Versions versions,
    @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable List<Secret> allowed,
    @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable Placement placement,
    @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable Scope scope) {

  public Cluster {
    requireNonNull(folder);
    requireNonNull(sections);
    nodes = List.copyOf(nodes);
    waived = List.copyOf(waived);
    steps = List.copyOf(steps);
    required = List.copyOf(requireNonNullElse(required, List.of()));
    versions = requireNonNullElse(versions, Versions.NONE);
  }

  /** Creates a state with only the values that a cluster file gives. */
  public Cluster(
      String name,
      String folder,
      List<Member> nodes,
      Map<String, Object> sections,
      List<String> waived,
      List<Plan.Entry> steps) {
    this(name, folder, nodes, sections, waived, steps, List.of(), Versions.NONE, null, null, null);
  }

  public Cluster with(List<Plan.Entry> otherSteps) {
    return new Cluster(
        name,
        folder,
        nodes,
        sections,
        waived,
        otherSteps,
        required,
        versions,
        allowed,
        placement,
        scope);
  }

  public Cluster having(Map<String, Object> other) {
    return new Cluster(
        name, folder, nodes, other, waived, steps, required, versions, allowed, placement, scope);
  }

  public Cluster requiring(List<Requirement> modules) {
    return new Cluster(
        name, folder, nodes, sections, waived, steps, modules, versions, allowed, placement, scope);
  }

  public Cluster on(List<Member> otherNodes) {
    return new Cluster(
        name,
        folder,
        otherNodes,
        sections,
        waived,
        steps,
        required,
        versions,
        allowed,
        placement,
        scope);
  }

  /** Returns a copy with new node names. The list must hold the same machines in the same order. */
  public Cluster renamed(List<Member> same) {
    if (placement == null) {
      return on(same);
    }
    UnaryOperator<String> now = node -> same.get(nodeNames().indexOf(node)).name();
    Map<String, Long> room = new HashMap<>();
    placement.room().forEach((node, bytes) -> room.put(now.apply(node), bytes));
    List<Scope> servers =
        scopes().stream().map(it -> it.on(it.nodes().stream().map(now).toList())).toList();
    return on(same).placed(new Placement(servers, room));
  }

  public Cluster at(Versions wanted) {
    return new Cluster(
        name, folder, nodes, sections, waived, steps, required, wanted, allowed, placement, scope);
  }

  public Cluster placed(@Nullable Placement other) {
    return new Cluster(
        name, folder, nodes, sections, waived, steps, required, versions, allowed, other, scope);
  }

  /**
   * Returns one server's view of the cluster: only its nodes and its model's modules, and no steps.
   */
  public Cluster in(Scope server) {
    List<Member> members =
        server.nodes().stream().map(node -> nodes.get(nodeNames().indexOf(node))).toList();
    Map<String, Object> own = Models.of(this).sections(server.model());
    return new Cluster(
        name, folder, members, own, waived, List.of(), List.of(), versions, allowed, null, server);
  }

  /** Returns a server's view without its scope, so that its settings apply as they were typed. */
  public Cluster unscoped() {
    return new Cluster(
        name, folder, nodes, sections, waived, steps, required, versions, allowed, null, null);
  }

  public List<Scope> scopes() {
    return placement == null ? List.of() : placement.servers();
  }

  /** Returns the server that a step runs for, or empty for a step of the whole cluster. */
  public Optional<Scope> scopeOf(String step) {
    return scopes().stream().filter(server -> StepIds.isOf(step, server)).findFirst();
  }

  /** Returns the binder for this state's sections. */
  public Binder binder() {
    return new Binder(Path.of(folder)).within(scope, placement);
  }

  /**
   * Returns a copy without this controller's keys, proxies and approvals, which do not belong on
   * the nodes.
   */
  public Cluster forRecord() {
    return approved().on(nodes.stream().map(Member::unresolved).toList());
  }

  /** A node. */
  public record Member(String name, Endpoint endpoint) {
    public Member {
      requireNonNull(name);
      requireNonNull(endpoint);
    }

    /** Identifies the node, regardless of its name. */
    public String login() {
      return endpoint.toString();
    }

    public boolean sameLogin(Member other) {
      return login().equals(other.login());
    }

    /** Returns a copy that has only the address. strixup does not connect to an unresolved node. */
    public Member unresolved() {
      return new Member(name, endpoint.unresolved());
    }

    public boolean resolved() {
      return !endpoint.equals(endpoint.unresolved());
    }
  }

  /** Returns a copy that may read every secret that it names. */
  Cluster approved() {
    return new Cluster(
        name, folder, nodes, sections, waived, steps, required, versions, null, placement, scope);
  }

  public boolean mayRead(Secret secret) {
    return allowed == null || allowed.contains(secret);
  }

  public List<String> nodeNames() {
    return nodes.stream().map(Member::name).toList();
  }

  /** Returns the names and settings that the file gives in the clear, as unstructured text. */
  public String words() {
    Stream<String> logins =
        nodes.stream()
            .flatMap(it -> Stream.of(it.name(), it.endpoint().user(), it.endpoint().destination()));
    return Stream.concat(logins, Stream.of(name, sections.toString())).collect(joining(" "));
  }

  /** The chosen modules, ordered by the position of their last step in the plan. */
  public List<String> modules() {
    Set<String> modules = new LinkedHashSet<>();
    for (Plan.Entry step : steps) {
      modules.remove(moduleOf(step.id()));
      modules.add(moduleOf(step.id()));
    }
    modules.remove("");
    return List.copyOf(modules);
  }

  public static String moduleOf(String step) {
    return step.substring(0, Math.max(0, step.indexOf('.')));
  }

  /** All the modules that the state needs, including those of its models. */
  public Set<String> allModules() {
    Set<String> all = chosen();
    scopes().forEach(server -> all.addAll(in(server).chosen()));
    return all;
  }

  /** The modules that run once per cluster rather than once per model, in alphabetical order. */
  public Set<String> chosen() {
    Set<String> chosen = new TreeSet<>(sections.keySet());
    chosen.remove(Models.KEY);
    required.forEach(requirement -> chosen.add(requirement.module()));
    return chosen;
  }

  /** Returns a module's section, including the keys that other modules share with it. */
  public Value section(String module) {
    return Requirement.section(
        module, required, name -> Value.of(sections.getOrDefault(name, Map.of())));
  }
}
