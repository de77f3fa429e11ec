package dev.strixup.runtime.cluster;

import static java.util.stream.Collectors.toSet;

import dev.strixup.runtime.settings.Mistake;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Compares the applied state of a cluster with its current file. */
public record Difference(Cluster applied, Cluster file) {
  /** The keys whose values in the file differ from the applied state. */
  public List<String> keys() {
    List<String> keys = new ArrayList<>();
    if (!logins(applied).equals(logins(file))) {
      keys.add("nodes");
    }
    // A state from an earlier release does not list the modules that current bundles require.
    Set<String> required =
        Stream.concat(applied.required().stream(), file.required().stream())
            .map(Requirement::module)
            .collect(toSet());
    Set<String> then = applied.chosen();
    Set<String> now = file.chosen();
    then.addAll(required);
    now.addAll(required);
    if (!then.equals(now)) {
      keys.add("modules");
    }
    if (!Set.copyOf(applied.waived()).equals(Set.copyOf(file.waived()))) {
      keys.add("waive");
    }
    now.retainAll(then);
    now.add(Models.KEY);
    for (String module : now) {
      keys.addAll(
          keys(
              module,
              applied.sections().getOrDefault(module, Map.of()),
              file.sections().getOrDefault(module, Map.of())));
    }
    return keys;
  }

  /**
   * Returns the applied state with the current steps of its modules. A node that kept its name is
   * reached as the file specifies. Returns empty if the modules can no longer form a plan.
   */
  public Optional<Cluster> replanned(Map<String, ModuleContents> installed) {
    Cluster today = applied.requiring(Requirement.of(applied, installed));
    List<Cluster.Member> nodes = applied.nodes().stream().map(this::asListed).toList();
    try {
      today.required().forEach(module -> module.requireIn(installed, 0));
      return Optional.of(today.on(nodes).with(Planner.order(today, installed, 0)));
    } catch (Mistake bundleGone) {
      return Optional.empty();
    }
  }

  public boolean none() {
    return keys().isEmpty();
  }

  private Cluster.Member asListed(Cluster.Member node) {
    return file.nodes().stream()
        .filter(now -> now.name().equals(node.name()))
        .findFirst()
        .orElse(node);
  }

  private static List<String> keys(String path, @Nullable Object then, @Nullable Object now) {
    if (Objects.equals(then, now)) {
      return List.of();
    }
    if (!(then instanceof Map<?, ?> before && now instanceof Map<?, ?> after)) {
      return List.of(path);
    }
    return Stream.concat(before.keySet().stream(), after.keySet().stream())
        .distinct()
        .flatMap(key -> keys(path + "." + key, before.get(key), after.get(key)).stream())
        .toList();
  }

  private static List<String> logins(Cluster cluster) {
    return cluster.nodes().stream().map(Cluster.Member::login).toList();
  }
}
