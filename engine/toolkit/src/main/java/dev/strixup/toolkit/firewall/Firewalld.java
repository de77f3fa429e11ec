package dev.strixup.toolkit.firewall;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toList;

import dev.strixup.api.Change;
import dev.strixup.api.Command;
import dev.strixup.api.Node;
import dev.strixup.toolkit.BatchRead;
import dev.strixup.toolkit.Fields;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** firewalld: sources go into its trusted zone, and ports into its default zone. */
record Firewalld(Node node, BatchRead batch, Owner owner, boolean running) implements HostFirewall {
  private static final String BOOT_ID = "/proc/sys/kernel/random/boot_id";
  private static final String SAVED_SOURCES = "/etc/firewalld/zones/trusted.xml";
  private static final String BUS_NAME = "org.fedoraproject.FirewallD1";
  static final Command STATE =
      Command.of("systemctl", "show", "--property=LoadState,ActiveState", "firewalld.service");
  private static final Command LIVE_SOURCES =
      call(BUS_NAME + ".zone", "getSources", "s", ZoneEntry.TRUSTED);
  private static final Command DEFAULT_ZONE = call(BUS_NAME, "getDefaultZone");

  static final List<String> FILES = List.of(BOOT_ID, SAVED_SOURCES);

  static Optional<HostFirewall> from(Node node, BatchRead batch, Owner owner) {
    Fields unit = Fields.parse(batch.read(STATE), '=');
    return unit.get("LoadState").equals("not-found")
        ? Optional.empty()
        : Optional.of(new Firewalld(node, batch, owner, unit.get("ActiveState").equals("active")));
  }

  @Override
  public boolean hasZones() {
    return true;
  }

  @Override
  public List<Change> changes(List<Opening> wanted) {
    Optional<String> listed = owner.files().read(node, owner.list());
    List<ZoneEntry> added = ZoneEntry.parse(listed.orElse(""), batch.text(BOOT_ID));
    if (listed.isPresent() && added.isEmpty() && wanted.isEmpty()) {
      return List.of(Change.of("Delete " + owner.list(), list(added)));
    }
    List<ZoneEntry> entries =
        running
            ? wanted.stream().flatMap(each -> ZoneEntry.both(zone(each), each).stream()).toList()
            : added.stream().filter(entry -> wanted.contains(entry.opening())).toList();
    List<ZoneEntry> kept = added.stream().filter(entries::contains).toList();
    List<ZoneEntry> stale = added.stream().filter(entry -> !kept.contains(entry)).toList();
    boolean hasSources =
        Stream.concat(entries.stream(), stale.stream()).anyMatch(ZoneEntry::isSource);
    String live = running && hasSources ? node.read(LIVE_SOURCES) : "";
    List<ZoneEntry> missing =
        entries.stream().filter(entry -> running && !has(entry, live)).toList();
    List<Change> changes = new ArrayList<>();
    if (!stale.isEmpty()) {
      changes.add(
          change(
              summary("Stop trusting ", "Close ", stale),
              Stream.concat(
                  edits("remove", stale.stream().filter(entry -> has(entry, live)).toList()),
                  Stream.of(list(kept)))));
    }
    if (!missing.isEmpty()) {
      Command list = list(Stream.concat(kept.stream(), missing.stream()).toList());
      changes.add(
          change(
              summary("Trust ", "Open ", missing),
              Stream.concat(Stream.of(list), edits("add", missing))));
    }
    return changes;
  }

  private String zone(Opening opening) {
    return opening.kind() == Opening.Kind.SOURCE
        ? ZoneEntry.TRUSTED
        : node.read(DEFAULT_ZONE).replaceAll("^s \"|\"\\s*$", "");
  }

  /** A port is queried, because an open range may include it, as in Fedora Workstation's zone. */
  private boolean has(ZoneEntry entry, String liveSources) {
    if (!running && !entry.saved()) {
      return false;
    }
    if (!entry.isSource()) {
      return node.probe(tool(entry).with(entry.option("query"))).ok();
    }
    String sources = entry.saved() ? batch.text(SAVED_SOURCES) : liveSources;
    return sources.contains("\"" + entry.opening() + "\"");
  }

  /** Uses one command per zone and layer (saved or live), because each takes half a second. */
  private Stream<Command> edits(String verb, List<ZoneEntry> entries) {
    return entries.stream()
        .collect(groupingBy(entry -> tool(entry).arguments(), LinkedHashMap::new, toList()))
        .values()
        .stream()
        .map(
            alike ->
                tool(alike.get(0)).with(alike.stream().map(each -> each.option(verb)).toList()));
  }

  private Command tool(ZoneEntry entry) {
    return running
        ? entry.tool()
        : Command.of("firewall-offline-cmd", "--zone=" + entry.zone()).asRoot();
  }

  private Command list(List<ZoneEntry> entries) {
    List<String> lines = ZoneEntry.lines(entries, batch.text(BOOT_ID));
    return lines.isEmpty()
        ? owner.files().delete(owner.list())
        : owner.files().write(owner.list(), "644", String.join("\n", lines) + "\n");
  }

  private static Change change(String summary, Stream<Command> commands) {
    return Change.of(summary, commands.toArray(Command[]::new));
  }

  private static String summary(String ofSources, String ofPorts, List<ZoneEntry> entries) {
    String what =
        entries.stream().map(each -> each.opening().toString()).distinct().collect(joining(", "));
    ZoneEntry first = entries.get(0);
    return first.isSource()
        ? ofSources + what + " in firewalld"
        : ofPorts + what + " in the zone " + first.zone();
  }

  /** D-Bus answers in milliseconds. */
  private static Command call(String... method) {
    return Command.of("busctl", "--auto-start=no", "--timeout=100", "call", BUS_NAME)
        .with("/org/fedoraproject/FirewallD1")
        .with(method)
        .asRoot();
  }
}
