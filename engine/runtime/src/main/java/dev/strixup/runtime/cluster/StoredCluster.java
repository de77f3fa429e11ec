package dev.strixup.runtime.cluster;

import dev.strixup.api.InvalidSetting;
import dev.strixup.api.Scope;
import dev.strixup.api.Secret;
import dev.strixup.runtime.settings.Binder;
import dev.strixup.runtime.settings.Mistake;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.yaml.snakeyaml.DumperOptions;
import org.yaml.snakeyaml.LoaderOptions;
import org.yaml.snakeyaml.Yaml;
import org.yaml.snakeyaml.constructor.SafeConstructor;
import org.yaml.snakeyaml.nodes.Tag;
import org.yaml.snakeyaml.representer.Representer;
import org.yaml.snakeyaml.resolver.Resolver;

/** A cluster that comes from a run or a record, and not from its file. */
public record StoredCluster(Cluster cluster) {
  /**
   * Adds the fields that the installed modules report. A module that is missing or rejects its
   * settings adds none.
   */
  public ClusterFile.Checked checked(Map<String, ModuleContents> installed) {
    Binder binder = cluster.binder();
    Map<String, String> fields = new TreeMap<>(fields(binder, installed));
    for (Scope server : cluster.scopes()) {
      // Called only to collect the server's secrets in the binder.
      new StoredCluster(cluster.in(server)).fields(binder.within(server, null), installed);
    }
    fields.putAll(Models.of(cluster).fields());
    List<Secret> readable = binder.secrets().stream().distinct().filter(cluster::mayRead).toList();
    return new ClusterFile.Checked(cluster, fields, readable, List.of());
  }

  /** Returns every secret that the settings name, whether or not the state may read it. */
  public List<Secret> secrets(Map<String, ModuleContents> installed) {
    return new StoredCluster(cluster.approved()).checked(installed).secrets();
  }

  /**
   * Summarises the state: the fields that {@code validate} would show, its versions and its nodes.
   */
  public Map<String, String> outline(Map<String, ModuleContents> installed) {
    Map<String, String> fields = new LinkedHashMap<>(checked(installed).fields());
    cluster
        .versions()
        .entries()
        .forEach(held -> fields.put(held.name() + " on " + held.node(), held.version()));
    fields.put("nodes", String.join(", ", cluster.nodeNames()));
    return fields;
  }

  private Map<String, String> fields(Binder binder, Map<String, ModuleContents> installed) {
    Map<String, String> fields = new TreeMap<>();
    installed.forEach(
        (module, contents) -> {
          if (cluster.chosen().contains(module)) {
            fields.putAll(fields(binder, module, contents));
          }
        });
    return fields;
  }

  private Map<String, String> fields(Binder binder, String module, ModuleContents contents) {
    try {
      Object settings = binder.bind(contents.settings(), cluster.section(module), module);
      return contents
          .subject()
          .map(subject -> ClusterFile.validate(subject, settings, cluster.nodeNames()))
          .orElse(Map.of());
    } catch (Mistake | InvalidSetting refused) {
      return Map.of();
    }
  }

  /**
   * Returns the text of a cluster file that describes this state and can replace the given file. A
   * node's address is spelt as in that file, or else as it was originally typed, because only an
   * SSH alias carries the node's keys and proxy.
   */
  public String text(ClusterFile file) {
    return yaml(document(file));
  }

  Map<String, Object> document(ClusterFile file) {
    Map<String, Object> document = new LinkedHashMap<>();
    document.put("version", "1");
    document.put("name", cluster.name());
    Stream.of("ssh", "upgrade")
        .forEach(
            key -> file.typed().find(key).ifPresent(it -> document.put(key, it.value().plain())));
    Map<String, String> spelt = file.spellings();
    document.put(
        "nodes",
        cluster.nodes().stream()
            .map(
                node ->
                    Map.of(
                        "name",
                        node.name(),
                        "ssh",
                        spelt.getOrDefault(node.login(), node.endpoint().destination())))
            .map(TreeMap::new)
            .toList());
    document.put("modules", listedModules());
    document.put("waive", cluster.waived());
    document.putAll(cluster.sections());
    document.values().removeIf(value -> value.equals(Map.of()) || value.equals(List.of()));
    return document;
  }

  /** A module that another requires runs without being listed. */
  private List<String> listedModules() {
    List<String> modules = new ArrayList<>(cluster.chosen());
    cluster.required().forEach(requirement -> modules.remove(requirement.module()));
    return modules;
  }

  /**
   * Writes YAML. Every scalar in a cluster file is text, so one that looks like a number needs no
   * quotes.
   */
  static String yaml(Object value) {
    DumperOptions options = new DumperOptions();
    options.setDefaultFlowStyle(DumperOptions.FlowStyle.BLOCK);
    options.setIndicatorIndent(2);
    options.setIndentWithIndicator(true);
    options.setSplitLines(false);
    Resolver onlyNull =
        new Resolver() {
          @Override
          protected void addImplicitResolvers() {
            addImplicitResolver(Tag.NULL, NULL, "~nN\0");
            addImplicitResolver(Tag.NULL, EMPTY, null);
          }
        };
    LoaderOptions unused = new LoaderOptions();
    return new Yaml(new SafeConstructor(unused), new Representer(options), options, onlyNull)
        .dump(value);
  }
}
