package dev.strixup.runtime.cluster;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import dev.strixup.api.InvalidSetting;
import dev.strixup.api.Secret;
import dev.strixup.api.Subject;
import dev.strixup.runtime.settings.Binder;
import dev.strixup.runtime.settings.Key;
import dev.strixup.runtime.settings.Keys;
import dev.strixup.runtime.settings.Mistake;
import dev.strixup.runtime.settings.SourceText;
import dev.strixup.runtime.settings.Value;
import dev.strixup.runtime.settings.YamlTree;
import dev.strixup.ssh.SshConfig;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/**
 * A cluster file. It is parsed immediately, and checked against the installed modules on demand.
 */
public final class ClusterFile {
  /**
   * A file that passed every check.
   *
   * @param fields what the modules report about it
   */
  public record Checked(
      Cluster cluster, Map<String, String> fields, List<Secret> secrets, List<String> warnings) {}

  private final Path file;
  private final Path folder;
  private final Map<String, String> environment;
  private final Binder binder;
  private final Value.Fields top;
  private final ClusterSettings header;

  private ClusterFile(Path file, String text, Path from, Map<String, String> environment) {
    this.file = file;
    this.environment = environment;
    folder = requireNonNull(from.resolve(file).toAbsolutePath().normalize().getParent());
    binder = new Binder(folder);
    Value root = YamlTree.parse(text);
    if (!(root instanceof Value.Fields fields)) {
      throw new Mistake(
          root.line(),
          root instanceof Value.Nothing ? "the file is empty" : "the file holds no keys",
          "A cluster file lists \"nodes:\"; strixup init HOST... writes one.");
    }
    top = fields;
    List<Value.Field> own = top.fields().stream().filter(ClusterFile::inHeader).toList();
    if (top.find("nodes").isEmpty()) {
      // Reporting a misspelt "nodes" is more helpful than reporting that the key is missing.
      for (Value.Field field : top.fields()) {
        if (!inHeader(field) && Keys.suggest(field.key(), List.of("nodes")).startsWith("Did")) {
          throw Binder.unknown(field, "", headerKeys());
        }
      }
    }
    header = binder.bind(ClusterSettings.class, new Value.Fields(own, top.line()), "");
  }

  /** Reads the file as a process with the given working folder and environment would. */
  public static ClusterFile read(Path file, Path from, Map<String, String> environment) {
    return placed(
        file, () -> new ClusterFile(file, SourceText.read(from.resolve(file)), from, environment));
  }

  /** Parses text that has not been written to its file yet. */
  public static ClusterFile parse(Path file, String text) {
    return placed(file, () -> new ClusterFile(file, text, Path.of(""), System.getenv()));
  }

  public static List<String> headerKeys() {
    return Key.of(ClusterSettings.class).stream().map(Key::name).toList();
  }

  private static boolean inHeader(Value.Field field) {
    return headerKeys().contains(Keys.plain(field.key()));
  }

  public Path path() {
    return file;
  }

  public String name() {
    return header.name().orElseGet(() -> NodeAddresses.names(header.nodes()).get(0));
  }

  public int leastSpeed() {
    return header.upgrade().leastSpeed();
  }

  /** The file as it was typed. */
  Value.Fields typed() {
    return top;
  }

  /** How the file spells each node's {@link Cluster.Member#login}. */
  Map<String, String> spellings() {
    List<Cluster.Member> nodes = bare().nodes();
    return IntStream.range(0, nodes.size())
        .boxed()
        .collect(toMap(node -> nodes.get(node).login(), node -> header.nodes().get(node).ssh()));
  }

  public SshConfig sshConfig() {
    Optional<Path> config = header.ssh().config().map(binder::path);
    if (config.isPresent()
        && (!Files.isReadable(config.get()) || Files.isDirectory(config.get()))) {
      String remedy = "Fix the path. It is relative to the cluster file's folder.";
      InvalidSetting refusal =
          new InvalidSetting("ssh.config", "cannot read " + config.get(), remedy);
      throw Binder.refused(refusal, top, "").in(file);
    }
    return new SshConfig(config, folder, environment);
  }

  /** Returns the cluster with only its nodes, and no module chosen. */
  public Cluster bare() {
    return placed(
        file,
        () -> {
          List<Cluster.Member> nodes =
              NodeAddresses.resolve(header.nodes(), lines("nodes"), sshConfig());
          return new Cluster(name(), folder.toString(), nodes, Map.of(), List.of(), List.of());
        });
  }

  public Checked check(SortedMap<String, ModuleContents> installed) {
    return placed(file, () -> checkAll(installed));
  }

  private Checked checkAll(SortedMap<String, ModuleContents> installed) {
    Map<String, Value> sections = sections(installed.keySet());
    List<String> listed = names("modules", "module", header.modules(), installed.keySet());
    List<String> waived = names("waive", "check", header.waive(), checks(installed.values()));
    Cluster bare = bare();
    Map<String, Object> settings = new TreeMap<>();
    SortedMap<String, ModuleContents> once = new TreeMap<>(installed);
    Optional<Value> models = Optional.ofNullable(sections.remove(Models.KEY));
    if (models.isPresent()) {
      settings.put(
          Models.KEY,
          new ModelsSection(models.get(), sections, installed, bare.nodeNames(), binder).resolve());
      once.values().removeIf(module -> module.withModels() != ModuleContents.WithModels.ONCE);
      List<Requirement> sharing = ModelsSection.requirements(sections, installed);
      for (Requirement requirement : sharing) {
        String module = requirement.module();
        sections.put(module, Requirement.section(module, sharing, name -> typed(sections, name)));
      }
    }
    ModuleChoice choice =
        ModuleChoice.of(
            listed, sections.keySet(), once, name -> line(listed.isEmpty() ? name : "modules"));
    choice.modules().keySet().forEach(module -> settings.put(module, Map.of()));
    Cluster draft =
        new Cluster(bare.name(), bare.folder(), bare.nodes(), settings, waived, List.of());
    List<Requirement> required = Requirement.of(draft, installed);
    required.forEach(it -> it.requireIn(installed, line(it.by())));
    Function<String, Value> typed = module -> choice.withDefaults(module, typed(sections, module));
    Map<String, String> fields = new TreeMap<>();
    PortClaims ports = new PortClaims(file, top, required);
    once.forEach(
        (module, contents) -> {
          boolean isRequired = required.stream().anyMatch(it -> it.module().equals(module));
          if (isRequired || choice.modules().containsKey(module)) {
            Value section = Requirement.section(module, required, typed);
            fields.putAll(validate(module, contents, section, bare.nodeNames(), ports));
            settings.put(module, typed.apply(module).plain());
            if (isRequired) {
              settings.remove(module, Map.of());
            }
          } else if (sections.containsKey(module)) {
            binder.bind(contents.settings(), sections.get(module), module);
          }
        });
    Cluster cluster =
        new Cluster(bare.name(), bare.folder(), bare.nodes(), settings, waived, List.of())
            .requiring(required);
    if (models.isPresent()) {
      cluster = cluster.placed(Models.of(cluster).sketch());
      fields.putAll(Models.of(cluster).fields());
    }
    if (cluster.allModules().isEmpty() && !installed.isEmpty()) {
      String names = String.join(", ", installed.keySet());
      throw new Mistake(
          line("modules"), "no module is chosen", "List some under \"modules\": " + names + ".");
    }
    return new Checked(
        cluster.with(Planner.order(cluster, installed, line("modules"))),
        fields,
        binder.secrets().stream().distinct().toList(),
        Planner.warnings(Planner.specs(cluster.allModules(), installed)));
  }

  private Value typed(Map<String, Value> sections, String module) {
    return sections.getOrDefault(module, new Value.Nothing(top.line()));
  }

  private Map<String, String> validate(
      String module, ModuleContents contents, Value section, List<String> nodes, PortClaims ports) {
    Object settings = binder.bind(contents.settings(), section, module);
    try {
      contents.subject().ifPresent(subject -> ports.add(module, subject, settings));
      return contents.subject().map(subject -> validate(subject, settings, nodes)).orElse(Map.of());
    } catch (InvalidSetting refusal) {
      throw Binder.refused(refusal, section, module);
    }
  }

  static <S> Map<String, String> validate(Subject<S> subject, Object settings, List<String> nodes) {
    return subject.validate(subject.settings().cast(settings), nodes);
  }

  /**
   * Returns the sections by key. Skips keys that start with "x-", where users can define YAML
   * anchors.
   */
  private Map<String, Value> sections(Set<String> modules) {
    Map<String, Value> sections = new HashMap<>();
    for (Value.Field field : top.fields()) {
      String key = Keys.plain(field.key());
      if (inHeader(field) || key.startsWith("x-")) {
        continue;
      }
      if (!modules.contains(key) && !key.equals(Models.KEY)) {
        List<String> known = new ArrayList<>(headerKeys());
        known.add(Models.KEY);
        known.addAll(modules);
        throw Binder.unknown(field, "", known);
      }
      if (sections.put(key, field.value()) != null) {
        throw Binder.duplicate(field.key(), field.line(), top.find(key).orElseThrow().line());
      }
    }
    return sections;
  }

  private List<String> names(String key, String kind, List<String> typed, Set<String> known) {
    for (int index = 0; index < typed.size(); index++) {
      if (!known.contains(Keys.plain(typed.get(index)))) {
        throw new Mistake(
            lines(key).get(index),
            key + ": no " + kind + " is called " + Mistake.quote(typed.get(index)),
            Keys.suggest(typed.get(index), known));
      }
    }
    return typed.stream().map(Keys::plain).toList();
  }

  private static Set<String> checks(Collection<ModuleContents> modules) {
    Set<String> checks = new TreeSet<>();
    modules.forEach(module -> module.steps().forEach(step -> checks.addAll(step.spec().checks())));
    return checks;
  }

  private int line(String key) {
    return top.find(key).map(Value.Field::line).orElse(top.line());
  }

  /** The line of each item of a list in the header. */
  private List<Integer> lines(String key) {
    Value value = top.find(key).orElseThrow().value();
    return (value instanceof Value.Items list ? list.items() : List.of(value))
        .stream().map(Value::line).toList();
  }

  private static <T> T placed(Path file, Supplier<T> work) {
    try {
      return work.get();
    } catch (Mistake mistake) {
      throw mistake.in(file);
    }
  }
}
