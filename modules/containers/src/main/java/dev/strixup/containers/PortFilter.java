package dev.strixup.containers;

import dev.strixup.api.Change;
import dev.strixup.api.Command;
import dev.strixup.api.Finding;
import dev.strixup.api.Inspection;
import dev.strixup.api.Node;
import dev.strixup.api.Problem;
import dev.strixup.api.Removal;
import dev.strixup.api.StepFailure;
import dev.strixup.toolkit.Digest;
import dev.strixup.toolkit.ManagedFile;
import dev.strixup.toolkit.NodeFiles;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.TreeMap;

/**
 * Restricts a service's ports to its own user and root, on its own nodes, regardless of the
 * firewall's zones. The service's containers run under their own group id, and an nftables table
 * drops that group's replies to anyone else. A system unit restores the table whenever it is
 * flushed or changed.
 *
 * @param group a group id inside the container that nothing else uses
 */
public record PortFilter(UserService service, int group) {
  private static final Command DAEMON_RELOAD = Command.of("systemctl", "daemon-reload").asRoot();

  /** Puts a container behind this filter. */
  public Container shield(Container container) {
    return container.with("--user=0:" + group);
  }

  /**
   * Whether the rules are loaded, now and at boot, and the service runs behind them. The step needs
   * {@link Container#ADDRESS}.
   *
   * @param members the nodes that run the service
   * @param outside a port that the service opens outside its containers
   */
  public Finding inspectWithService(
      Inspection<?> inspection,
      UserService.Definition wanted,
      List<Node> members,
      OptionalInt outside) {
    Node node = inspection.node();
    boolean outdated = service.staysAsInstalled(inspection, wanted);
    Optional<Finding.Drift> run =
        outdated ? service.driftAsInstalled(node) : service.drift(node, wanted);
    boolean outdatedGuard = inspection.repairing() && isOfAnotherRelease(node);
    Optional<Change> load =
        outdatedGuard ? driftAsInstalled(node) : drift(inspection, members, outside);
    if (load.isEmpty() && run.isEmpty() && (outdated || outdatedGuard)) {
      return Finding.satisfied().warning(service.notApplied());
    }
    if (load.isEmpty()) {
      return run.isPresent() ? run.get() : Finding.satisfied();
    }
    List<Change> changes = new ArrayList<>(List.of(load.get()));
    run.ifPresent(drift -> changes.addAll(drift.changes()));
    Problem unfiltered =
        new Problem(
            "The rules that restrict access to " + service.name() + " are missing or out of date",
            "nft list table inet " + service.name(),
            "Run `strixup apply`.");
    return Finding.drift(changes).because(run.flatMap(Finding.Drift::cause).orElse(unfiltered));
  }

  /** Whether another release of strixup installed the guard. An edit would break the checksum. */
  private boolean isOfAnotherRelease(Node node) {
    return guardFiles().entrySet().stream()
        .anyMatch(
            file ->
                NodeFiles.ROOT
                    .read(node, file.getKey())
                    .filter(text -> UnitFile.isIntact(text) && !text.equals(file.getValue()))
                    .isPresent());
  }

  /** The text of each file that loads the rules, by its path. */
  private Map<String, String> guardFiles() {
    Map<String, String> names =
        Map.of("name", service.name(), "rules", rulesPath(), "program", programPath());
    Map<String, String> files = new LinkedHashMap<>();
    files.put(unitPath(), UnitFile.signed(Template.fill("guard.service", names)));
    files.put(dropInPath(), UnitFile.signed(Template.fill("guard.conf", names)));
    files.put(programPath(), UnitFile.signed(Command.resource(PortFilter.class, "guard.sh")));
    return files;
  }

  private Optional<Change> driftAsInstalled(Node node) {
    return node.probe(table("list")).ok() && isGuarded(node)
        ? Optional.empty()
        : Optional.of(load(List.of()));
  }

  private Optional<Change> drift(
      Inspection<?> inspection, List<Node> members, OptionalInt outside) {
    Node node = inspection.node();
    Map<String, String> gaps = new TreeMap<>();
    gaps.put("name", service.name());
    gaps.put(
        "nodes",
        String.join(
            ", ",
            members.stream().map(other -> inspection.fact(other, Container.ADDRESS)).toList()));
    gaps.put(
        "outside",
        outside.isPresent()
            ? "tcp sport " + outside.getAsInt() + " ct direction reply jump answers"
            : "");
    gaps.put("user", node.read(Command.of("id", "-u")).strip());
    gaps.put("group", Long.toString(hostGroup(node)));
    String inputs = Digest.ofInputs(List.copyOf(gaps.values()));
    gaps.put("inputs", inputs);
    Optional<Change> writeRules =
        ManagedFile.system(rulesPath(), UnitFile.signed(Template.fill("guard.nft", gaps)))
            .drift(node);
    List<Change> writes = new ArrayList<>(writeRules.stream().toList());
    List<ManagedFile> guard =
        guardFiles().entrySet().stream()
            .map(file -> ManagedFile.system(file.getKey(), file.getValue()))
            .toList();
    ManagedFile.suspect(node, guard).forEach(file -> file.drift(node).ifPresent(writes::add));
    if (writes.isEmpty()
        && node.probe(table("list")).stdout().contains(inputs)
        && isGuarded(node)) {
      return Optional.empty();
    }
    return Optional.of(load(writes).withDiff(writeRules.map(Change::diff).orElse("")));
  }

  private boolean isGuarded(Node node) {
    return is(node, "enabled") && is(node, "active");
  }

  private Change load(List<Change> writes) {
    return Change.of(
        "Close the ports of " + service.name() + " to all but the nodes",
        shell -> {
          writes.forEach(write -> write.action().apply(shell));
          shell.run(DAEMON_RELOAD);
          shell.run(systemctl("enable"));
          shell.run(systemctl("restart"));
        });
  }

  /** Removes the service and, in a purge, then its filter. */
  public Removal removalWithService(Node node, Removal.Depth depth) {
    List<Removal> parts = new ArrayList<>(List.of(service.removal(node, depth)));
    if (depth == Removal.Depth.PURGE) {
      Removal dropIn = UnitFile.removal(node, NodeFiles.ROOT, dropInPath());
      parts.add(dropIn);
      if (!dropIn.changes().isEmpty()) {
        parts.add(Removal.of(List.of(Change.of("Reload systemd", DAEMON_RELOAD))));
      }
      boolean guarded = is(node, "enabled") || is(node, "active");
      if (guarded || node.probe(table("list")).ok()) {
        List<Command> unload = new ArrayList<>();
        if (guarded) {
          unload.add(systemctl("disable").with("--now"));
        }
        // Adding the table first lets the deletion succeed where it is gone already.
        unload.addAll(List.of(table("add"), table("delete")));
        String summary = "Unload the rules of " + service.name();
        parts.add(Removal.of(List.of(Change.of(summary, unload.toArray(Command[]::new)))));
      }
      parts.add(UnitFile.removal(node, NodeFiles.ROOT, programPath()));
      parts.add(UnitFile.removal(node, NodeFiles.ROOT, unitPath()));
      parts.add(UnitFile.removal(node, NodeFiles.ROOT, rulesPath()));
    }
    return new Removal(
        parts.stream().flatMap(part -> part.changes().stream()).toList(),
        parts.stream().flatMap(part -> part.left().stream()).toList());
  }

  private long hostGroup(Node node) {
    String map = node.read(Command.of("podman", "unshare", "cat", "/proc/self/gid_map"));
    for (String line : map.lines().map(String::strip).toList()) {
      if (line.matches("\\d{1,10}\\s+\\d{1,10}\\s+\\d{1,10}")) {
        String[] range = line.split("\\s+");
        long offset = group - Long.parseLong(range[0]);
        if (offset >= 0 && offset < Long.parseLong(range[2])) {
          return Long.parseLong(range[1]) + offset;
        }
      }
    }
    throw new StepFailure(
        new Problem(
            "The user has too few subordinate group ids for rootless containers",
            map.strip(),
            "Give the user a range of 65536 in /etc/subgid, then run `podman system migrate`."));
  }

  private boolean is(Node node, String state) {
    return node.probe(Command.of("systemctl", "is-" + state, unitName())).ok();
  }

  private Command systemctl(String verb) {
    return Command.of("systemctl", verb, unitName()).asRoot();
  }

  private Command table(String verb) {
    return Command.of("nft", verb, "table", "inet", service.name()).asRoot();
  }

  private String programPath() {
    return "/usr/local/libexec/" + service.name() + "-guard";
  }

  private String unitName() {
    return service.name() + "-guard.service";
  }

  private String unitPath() {
    return "/etc/systemd/system/" + unitName();
  }

  private String dropInPath() {
    return "/etc/systemd/system/nftables.service.d/" + service.name() + "-guard.conf";
  }

  private String rulesPath() {
    return "/etc/" + service.name() + ".nft";
  }
}
