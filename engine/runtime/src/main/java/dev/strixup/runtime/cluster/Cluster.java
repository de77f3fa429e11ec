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
 * record, so it holds no secret, and its fields keep their names.
 *
 * @param folder where the file's relative paths start
 * @param sections each chosen module's settings as typed, by {@link Value#plain}; and {@link
 *     Models#KEY}, with each model's sections and the defaults that they take from the top
 * @param steps those that reach the state, in order
 * @param required the modules that run because others require them, and so need no section. Like
 *     the steps, they follow from the installed bundles
 * @param versions those that the state is pinned to; any other stays as the nodes have it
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

  /** As a cluster file gives it. */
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

  /** With the same machines, in the same order, under names that may differ. */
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

  /** As one server sees it: only its nodes, and only its model's modules. It has no steps. */
  public Cluster in(Scope server) {
    List<Member> members =
        server.nodes().stream().map(node -> nodes.get(nodeNames().indexOf(node))).toList();
    Map<String, Object> own = Models.of(this).sections(server.model());
    return new Cluster(
        name, folder, members, own, waived, List.of(), List.of(), versions, allowed, null, server);
  }

  /** A server's view, with its settings as they were typed. */
  public Cluster unscoped() {
    return new Cluster(
        name, folder, nodes, sections, waived, steps, required, versions, allowed, null, null);
  }

  public List<Scope> scopes() {
    return placement == null ? List.of() : placement.servers();
  }

  /** Empty for a step of the whole cluster. */
  public Optional<Scope> scopeOf(String step) {
    return scopes().stream().filter(server -> StepIds.isOf(step, server)).findFirst();
  }

  /** Binds its sections. */
  public Binder binder() {
    return new Binder(Path.of(folder)).within(scope, placement);
  }

  /** Without this controller's keys, proxies and approvals, which are no business of the nodes. */
  public Cluster forRecord() {
    return approved().on(nodes.stream().map(Member::unresolved).toList());
  }

  /** A node. */
  public record Member(String name, Endpoint endpoint) {
    public Member {
      requireNonNull(name);
      requireNonNull(endpoint);
    }

    /** Tells it from other nodes, whatever it is called. */
    public String login() {
      return endpoint.toString();
    }

    public boolean sameLogin(Member other) {
      return login().equals(other.login());
    }

    /** With its address alone, to which strixup does not connect. */
    public Member unresolved() {
      return new Member(name, endpoint.unresolved());
    }

    public boolean resolved() {
      return !endpoint.equals(endpoint.unresolved());
    }
  }

  /** With the right to read every secret that it names. */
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

  /** The names and settings that its file gives in the clear, in no particular form. */
  public String words() {
    Stream<String> logins =
        nodes.stream()
            .flatMap(it -> Stream.of(it.name(), it.endpoint().user(), it.endpoint().destination()));
    return Stream.concat(logins, Stream.of(name, sections.toString())).collect(joining(" "));
  }

  /** The chosen modules, in the order in which they come to an end. */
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

  /** All the modules that it needs, those of its models too. */
  public Set<String> allModules() {
    Set<String> all = chosen();
    scopes().forEach(server -> all.addAll(in(server).chosen()));
    return all;
  }

  /** The modules that run once, and not for each model, in the order of the alphabet. */
  public Set<String> chosen() {
    Set<String> chosen = new TreeSet<>(sections.keySet());
    chosen.remove(Models.KEY);
    required.forEach(requirement -> chosen.add(requirement.module()));
    return chosen;
  }

  /** With the keys that other modules share with it. */
  public Value section(String module) {
    return Requirement.section(
        module, required, name -> Value.of(sections.getOrDefault(name, Map.of())));
  }
}
