package dev.strixup.cli.view;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.strixup.runtime.cluster.Cluster;
import dev.strixup.runtime.trust.Secrets;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;

/**
 * Replaces identifying details in a report with placeholders. Different nodes and addresses get
 * different placeholders.
 */
public final class Anonymiser {
  private static final Pattern ADDRESS =
      Pattern.compile(
          "(?<![\\w.:])(?:(?:\\d{1,3}\\.){3}\\d{1,3}(?![\\w]|\\.\\d)"
              + "|(?:\\p{XDigit}{1,4}:){5,}\\p{XDigit}{1,4}"
              + "|\\p{XDigit}{0,4}(?::\\p{XDigit}{1,4})*::[\\p{XDigit}:.]+)");
  private static final Pattern KEY =
      Pattern.compile("SHA256:[\\w+/]{43}|AAAA[\\w+/]{40,}=*|\\bhf_\\w{20,}");

  private final Map<String, String> names =
      new TreeMap<>(
          Comparator.comparingInt(String::length)
              .reversed()
              .thenComparing(Comparator.naturalOrder()));
  private final Map<String, String> addresses = new HashMap<>();

  public Anonymiser(Cluster cluster) {
    for (int index = 0; index < cluster.nodes().size(); index++) {
      Cluster.Member node = cluster.nodes().get(index);
      names.putIfAbsent(node.name(), "<node" + (index + 1) + ">");
      names.putIfAbsent(node.endpoint().host(), "<host" + (index + 1) + ">");
      names.putIfAbsent(node.endpoint().user(), "<user>");
    }
    names.putIfAbsent(cluster.name(), "<cluster>");
    names.putIfAbsent(cluster.folder(), "<folder>");
    names.putIfAbsent(System.getProperty("user.name"), "<user>");
    names.keySet().removeAll(List.of("root", "/"));
  }

  public String apply(String text) {
    String words = names.keySet().stream().map(Pattern::quote).collect(joining("|"));
    String safe =
        Pattern.compile("(?<![A-Za-z0-9])(?:" + words + ")(?![A-Za-z0-9])")
            .matcher(KEY.matcher(Secrets.redactAny(text)).replaceAll("<key>"))
            .replaceAll(name -> requireNonNull(names.get(name.group())));
    return ADDRESS
        .matcher(safe)
        .replaceAll(
            address ->
                addresses.computeIfAbsent(
                    address.group(), key -> "<address" + (addresses.size() + 1) + ">"));
  }
}
