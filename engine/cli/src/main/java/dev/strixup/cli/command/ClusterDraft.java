package dev.strixup.cli.command;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toList;

import dev.strixup.api.ModelGuide;
import dev.strixup.api.Node;
import dev.strixup.api.Sizes;
import dev.strixup.api.Subject;
import dev.strixup.cli.view.RecommendedView.Offer;
import dev.strixup.runtime.BadInput;
import dev.strixup.runtime.Json;
import dev.strixup.runtime.Parallel;
import dev.strixup.runtime.cluster.ClusterSettings;
import dev.strixup.runtime.cluster.ModuleChoice;
import dev.strixup.runtime.cluster.ModuleContents;
import dev.strixup.runtime.cluster.Requirement;
import dev.strixup.runtime.settings.Mistake;
import dev.strixup.ssh.Destination;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.regex.Pattern;

/** The text of a new cluster file. */
final class ClusterDraft {
  private static final int LONGEST_NAME = 63;
  private static final int LONGEST_VALUE = 8192;

  /** Characters that JSON leaves as they are, and that a cluster file may refuse or replace. */
  private static final Pattern UNUSUAL = Pattern.compile("[^ -~\\p{L}\\p{N}]");

  /**
   * The model that the file is to serve.
   *
   * @param offers the recommended models, to be named in comments
   */
  record Choice(String engine, String model, List<Offer> offers) {
    /** Returns the smallest valid section for the engine. */
    String section() {
      return engine + ":\n" + setting("model", model);
    }
  }

  private ClusterDraft() {}

  /** Returns the top-level keys, which belong to no module. */
  static String header(List<String> hosts, Optional<String> name, Optional<Path> sshConfig) {
    List<String> names = hosts.stream().map(ClusterDraft::nameOf).toList();
    return "# Omitted settings are detected or use defaults: see strixup schema --markdown.\n"
        + "version: 1\nname: "
        + scalar(name.orElseGet(() -> nameAfter(names)))
        + "\n"
        + sshConfig
            .map(file -> "ssh:\n" + setting("config", file.toAbsolutePath().normalize().toString()))
            .orElse("")
        + "nodes:\n"
        + hosts.stream().map(host -> setting("- ssh", host)).collect(joining());
  }

  /**
   * Returns the modules' sections. A section enables an opt-in module, so one that was not
   * requested is only mentioned in a comment.
   */
  static String sections(
      SortedMap<String, ModuleContents> modules,
      List<String> with,
      List<Node> nodes,
      Optional<Choice> choice) {
    List<String> asked = new ArrayList<>(with);
    choice.map(Choice::engine).ifPresent(asked::add);
    Set<String> chosen = new HashSet<>(ModuleChoice.usualWith(asked, modules).modules().keySet());
    Requirement.of(chosen, modules).forEach(required -> chosen.add(required.module()));
    return String.join(
        "",
        Parallel.map(
            List.copyOf(modules.entrySet()),
            module ->
                chosen.contains(module.getKey())
                    ? section(
                        module.getKey(),
                        module.getValue(),
                        nodes,
                        asked,
                        choice.filter(it -> it.engine().equals(module.getKey())))
                    : mention(module.getKey(), module.getValue())));
  }

  private static String nameOf(String host) {
    Destination destination =
        Destination.parse(host)
            .orElseThrow(
                () ->
                    new BadInput(
                        Mistake.quote(host) + " is not [user@]host[:port]",
                        "Give each host as a separate argument."));
    return ClusterSettings.nameFor(destination.host())
        + (destination.port() == 0 ? "" : "-" + destination.port());
  }

  /**
   * Derives the cluster's name from its hosts. Alerts show this name, so a cluster of several nodes
   * must not be named like one of its nodes.
   */
  private static String nameAfter(List<String> hosts) {
    String all = String.join("-and-", hosts);
    if (hosts.size() <= 2 && all.length() <= LONGEST_NAME) {
      return all;
    }
    String head = hosts.get(0);
    String others = "-and-" + (hosts.size() - 1) + "-more";
    return head.substring(0, Math.min(head.length(), LONGEST_NAME - others.length())) + others;
  }

  private static String mention(String module, ModuleContents contents) {
    String others = String.join(", ", contents.replaces());
    return contents.optIn()
        ? "\n# To use the module %s, add its section.%s\n# %s:\n"
            .formatted(module, others.isEmpty() ? "" : " It replaces: " + others + ".", module)
        : "";
  }

  private static String section(
      String module,
      ModuleContents contents,
      List<Node> nodes,
      List<String> asked,
      Optional<Choice> choice) {
    Subject.Proposal proposal =
        contents
            .subject()
            .map(subject -> subject.propose(nodes))
            .orElse(new Subject.Proposal(List.of(), Map.of()));
    Map<String, String> settings = new TreeMap<>(proposal.settings());
    StringBuilder text = new StringBuilder(comments("", proposal.comments()));
    choice.ifPresent(
        it -> {
          settings.put("model", it.model());
          text.append(comments("", alternatives(it)));
        });
    if ((contents.optIn() && asked.contains(module)) || !settings.isEmpty()) {
      text.append(module).append(":\n");
      settings.forEach((key, value) -> text.append(setting(key, value)));
      contents
          .subject()
          .flatMap(Subject::modelGuide)
          .map(ModelGuide::nextSettings)
          .ifPresent(lines -> text.append(comments("  ", lines)));
    }
    return text.isEmpty() ? "" : "\n" + text;
  }

  private static List<String> alternatives(Choice choice) {
    List<String> lines = new ArrayList<>();
    choice.offers().stream()
        .filter(offer -> !offer.listed().model().equals(choice.model()))
        .collect(groupingBy(Offer::engine, LinkedHashMap::new, toList()))
        .forEach(
            (engine, offers) -> {
              lines.add(
                  engine.equals(choice.engine())
                      ? "Other models that fit, best first:"
                      : "Models that fit if you rename this section to %s, best first:"
                          .formatted(engine));
              offers.forEach(offer -> lines.add("  " + inWords(offer.listed())));
            });
    return lines;
  }

  private static String inWords(ModelGuide.Recommended listed) {
    return "%s (%s, %s)"
        .formatted(listed.model(), listed.purpose(), Sizes.inWords(listed.weightBytes()));
  }

  private static String comments(String indent, List<String> lines) {
    return lines.stream()
        .flatMap(String::lines)
        .map(line -> line.replaceAll("[\\p{Cc}\\p{Zl}\\p{Zp}\\x{FFFE}\\x{FFFF}]", " "))
        .map(line -> indent + "# " + line + "\n")
        .collect(joining());
  }

  private static String setting(String key, String value) {
    return "  " + key + ": " + scalar(value) + "\n";
  }

  /** Formats a YAML scalar. It quotes with JSON's rules, since a JSON string is also valid YAML. */
  private static String scalar(String value) {
    String text =
        value.matches("[\\w/]([\\w./@:+-]*[\\w/])?") && !value.equals("null")
            ? value
            : UNUSUAL
                .matcher(Json.write(value))
                .replaceAll(found -> "\\\\U%08X".formatted(found.group().codePointAt(0)));
    if (text.length() > LONGEST_VALUE) {
      throw new BadInput(Mistake.quote(value) + " is too long for a cluster file", "Shorten it.");
    }
    return text;
  }
}
