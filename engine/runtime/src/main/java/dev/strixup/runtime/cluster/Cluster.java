package dev.strixup.runtime.cluster;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.strixup.api.Secret;
import dev.strixup.runtime.settings.Value;
import dev.strixup.ssh.Endpoint;
import dev.strixup.workflows.Plan;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A state of a cluster: its file, checked and resolved. It is stored in histories and in the
 * record, so it holds no secret, and its fields keep their names.
 *
 * @param folder where the file's relative paths start
 * @param sections each chosen module's settings as typed, by {@link Value#plain}
 * @param steps those that reach the state, in order
 * @param required the modules that run because others require them, and so need no section. Like
 *     the steps, they follow from the installed bundles
 * @param versions those that the state is pinned to; any other stays as the nodes have it
 * @param allowed for a state from the record, the only secrets that it may read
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
    @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable List<Secret> allowed) {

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
    this(name, folder, nodes, sections, waived, steps, List.of(), Versions.NONE, null);
  }

  public Cluster with(List<Plan.Entry> otherSteps) {
    return new Cluster(
        name, folder, nodes, sections, waived, otherSteps, required, versions, allowed);
  }

  public Cluster requiring(List<Requirement> modules) {
    return new Cluster(name, folder, nodes, sections, waived, steps, modules, versions, allowed);
  }

  public Cluster on(List<Member> otherNodes) {
    return new Cluster(
        name, folder, otherNodes, sections, waived, steps, required, versions, allowed);
  }

  public Cluster at(Versions wanted) {
    return new Cluster(name, folder, nodes, sections, waived, steps, required, wanted, allowed);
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
    return new Cluster(name, folder, nodes, sections, waived, steps, required, versions, null);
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

  /** The modules that run, in the order of the alphabet. */
  public Set<String> chosen() {
    Set<String> chosen = new TreeSet<>(sections.keySet());
    required.forEach(requirement -> chosen.add(requirement.module()));
    return chosen;
  }

  /** With the keys that other modules share with it. */
  public Value section(String module) {
    return Requirement.section(
        module, required, name -> Value.of(sections.getOrDefault(name, Map.of())));
  }
}
