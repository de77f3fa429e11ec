package dev.strixup.toolkit.firewall;

import dev.strixup.api.Change;
import dev.strixup.api.Command;
import dev.strixup.api.Problem;
import dev.strixup.api.StepFailure;
import dev.strixup.toolkit.BatchRead;
import dev.strixup.toolkit.Fields;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/** ufw, whose commands change the saved and the live rules together. */
record Ufw(boolean enabled, List<Rule> rules, String comment) implements HostFirewall {
  private static final String SETTINGS = "/etc/ufw/ufw.conf";
  private static final String RULES = "/etc/ufw/user.rules";
  private static final String PROGRAM = "/usr/sbin/ufw";
  private static final String ANYWHERE = "0.0.0.0/0";

  /** The files to read. The program is included because its settings remain after it is removed. */
  static final List<String> FILES = List.of(SETTINGS, RULES, PROGRAM);

  /** The line from which ufw itself reads a rule back, for the two forms of an opening. */
  private static final Pattern TUPLE =
      Pattern.compile(
          "(?m)^### tuple ### (\\S+) (?:any any ANY any ([\\d.]+)|tcp (\\d+) ANY any ANY) in"
                  .replace("ANY", Pattern.quote(ANYWHERE))
              + "(?: comment=((?:\\p{XDigit}{2})*))?$");

  record Rule(String action, Opening opening, String comment) {}

  static Optional<HostFirewall> from(BatchRead batch, Owner owner) {
    return batch
        .file(PROGRAM)
        .map(
            program ->
                new Ufw(
                    Fields.parse(batch.text(SETTINGS), '=').get("ENABLED").equalsIgnoreCase("yes"),
                    TUPLE.matcher(batch.text(RULES)).results().map(Ufw::rule).toList(),
                    owner.comment()));
  }

  @Override
  public boolean hasZones() {
    return false;
  }

  @Override
  public List<Change> changes(List<Opening> wanted) {
    List<Change> changes = new ArrayList<>();
    List<Opening> stale =
        rules.stream()
            .filter(rule -> rule.comment().equals(comment) && rule.action().equals("allow"))
            .map(Rule::opening)
            .filter(opening -> !wanted.contains(opening))
            .toList();
    if (!stale.isEmpty()) {
      changes.add(change("Stop allowing ", stale, true));
    }
    List<Opening> missing = wanted.stream().filter(each -> enabled && !allows(each)).toList();
    if (!missing.isEmpty()) {
      changes.add(change("Allow ", missing, false));
    }
    return changes;
  }

  private boolean allows(Opening opening) {
    Optional<Rule> same = rules.stream().filter(rule -> rule.opening().equals(opening)).findFirst();
    // ufw would overwrite the user's rule with one that differs only in its action.
    if (same.isPresent() && same.get().action().matches("(deny|reject).*")) {
      String action = same.get().action().replace('_', ' ');
      throw new StepFailure(
          new Problem(
              "One of your ufw rules blocks " + opening + ", which the cluster needs",
              "ufw " + action + " " + String.join(" ", words(opening)),
              "Find its number with: sudo ufw status numbered\nThen: sudo ufw delete NUMBER"));
    }
    return same.isPresent();
  }

  private Change change(String verb, List<Opening> openings, boolean delete) {
    return Change.of(
        verb + String.join(", ", openings.stream().map(Opening::toString).toList()) + " in ufw",
        openings.stream().map(opening -> edit(opening, delete)).toArray(Command[]::new));
  }

  /**
   * A source rule goes first, ahead of any rate limit. A port rule goes last, so that the user's
   * deny rules still apply.
   */
  private Command edit(Opening opening, boolean delete) {
    String place = opening.kind() == Opening.Kind.SOURCE ? "prepend" : "rule";
    return Command.of("ufw", delete ? "delete" : place, "allow")
        .with(words(opening))
        .with("comment", comment)
        .asRoot();
  }

  /** Without an address, ufw would make or overwrite an IPv6 rule too. */
  private static List<String> words(Opening opening) {
    return switch (opening.kind()) {
      case SOURCE -> List.of("from", opening.value());
      case PORT -> List.of("proto", "tcp", "to", ANYWHERE, "port", opening.value());
    };
  }

  private static Rule rule(MatchResult tuple) {
    String comment = tuple.group(4) == null ? "" : tuple.group(4);
    return new Rule(
        tuple.group(1),
        tuple.group(2) == null
            ? new Opening(Opening.Kind.PORT, tuple.group(3))
            : Opening.source(tuple.group(2)),
        new String(HexFormat.of().parseHex(comment), StandardCharsets.UTF_8));
  }
}
