package dev.strixup.host;

import static java.util.stream.Collectors.joining;

import dev.strixup.api.Change;
import dev.strixup.api.Command;
import dev.strixup.api.Finding;
import dev.strixup.api.Inspection;
import dev.strixup.api.NoSettings;
import dev.strixup.api.Node;
import dev.strixup.api.Problem;
import dev.strixup.api.Removal;
import dev.strixup.api.Step;
import dev.strixup.api.StepSpec;
import dev.strixup.toolkit.BatchRead;
import dev.strixup.toolkit.DiskPassphrase;
import java.util.ArrayList;
import java.util.List;
import org.osgi.service.component.annotations.Component;

/**
 * Lets the user's services open the GPU and the RDMA card, run containers, and keep running after
 * logout.
 */
@Component(service = Step.class)
public final class PrepareUser implements Step<NoSettings> {
  /** A system has only some of these: Fedora has no rdma group. */
  private static final Command GROUPS = Command.of("getent", "group", "render", "video", "rdma");

  private static final Command OWN_GROUP_ID = Command.of("id", "-g");
  private static final Command GPU_MODE = Command.of("stat", "-c", "%a", "/dev/kfd");
  private static final Command LIVE_IDS = Command.script(PrepareUser.class, "live-ids.sh");
  private static final List<String> ID_FILES = List.of("/etc/subuid", "/etc/subgid");

  private record Group(String name, String id) {}

  @Override
  public StepSpec<NoSettings> spec() {
    return StepSpec.of("host.user", NoSettings.class)
        .after("host.packages")
        .needs(HostFacts.USER_NAME, HostFacts.UID)
        .may("Add your user to the GPU's groups, and let its services run without a login")
        .build();
  }

  @Override
  public Finding inspect(Inspection<NoSettings> inspection) {
    String user = inspection.fact(HostFacts.USER_NAME);
    String uid = inspection.fact(HostFacts.UID);
    String lingering = "/var/lib/systemd/linger/" + user;
    // With a name, id reads the saved groups, not those of this login.
    Command savedGroups = Command.of("id", "-G", "--", user);
    Command query = UserServices.query(uid);
    BatchRead batch =
        BatchRead.of(
            inspection.node(),
            List.of(lingering, ID_FILES.get(0), ID_FILES.get(1)),
            GROUPS,
            GPU_MODE,
            OWN_GROUP_ID,
            LIVE_IDS,
            savedGroups,
            query);
    UserServices services = UserServices.parse(batch.read(query));
    boolean root = uid.equals("0");
    List<Group> groups = root ? List.of() : groups(batch);

    List<Change> changes = new ArrayList<>();
    List<String> faults = new ArrayList<>();
    String absent = lacking(groups, List.of(batch.read(savedGroups).strip().split(" ")));
    if (!absent.isEmpty()) {
      changes.add(
          Change.of("Add " + user + " to " + absent, usermod("-aG", absent, user)).atNextBoot());
      faults.add("is not in the groups " + absent + ", so containers may be denied the devices");
    }
    for (String file : root ? List.<String>of() : ID_FILES) {
      SubordinateIds ids = SubordinateIds.parse(batch.text(file));
      if (!ids.cover(user, uid)) {
        String option = "--add-" + file.substring("/etc/".length()) + "s";
        changes.add(
            Change.of(
                "Give " + user + " a range in " + file, usermod(option, ids.nextFree(), user)));
        faults.add("has too few ids in " + file + " for rootless podman");
      }
    }
    if (batch.file(lingering).isEmpty()) {
      changes.add(
          Change.of(
              "Enable lingering for " + user,
              Command.of("loginctl", "enable-linger", user).asRoot()));
      faults.add("has no lingering, so containers stop at logout and do not start at boot");
    }
    if (!services.running() && !services.changing()) {
      String unit = "user@" + uid + ".service";
      changes.add(Change.of("Start " + unit, Command.of("systemctl", "start", unit).asRoot()));
      faults.add("has no service manager running");
    }
    if (!changes.isEmpty()) {
      Problem problem =
          new Problem(
              user + " " + String.join("; ", faults),
              "",
              changes.stream().map(Change::summary).collect(joining(". ", "", ".")));
      // Where everyone may open the GPU, a cluster works without the groups.
      boolean harmless =
          changes.size() == 1 && !absent.isEmpty() && batch.output(GPU_MODE).text().equals("666");
      Finding.Drift drift =
          harmless
              ? Finding.drift(changes).warning(problem)
              : Finding.drift(changes).because(problem);
      return DiskPassphrase.warn(inspection.node(), drift);
    }
    if (!services.running()) {
      return Finding.waiting("The service manager of " + user + " is " + services.state());
    }
    // Restarting the manager would end the user's desktop and services with no warning.
    String notLive = lacking(groups, services.groupIds());
    if (!notLive.isEmpty()) {
      return DiskPassphrase.warn(
          inspection.node(),
          Finding.needsReboot("The services of " + user + " run without the groups " + notLive));
    }
    return SubordinateIds.tooFewAreLive(batch.output(LIVE_IDS).stdout())
        ? renewIds(inspection.node())
        : Finding.satisfied();
  }

  /** To apply new ids, podman stops every container, so running containers require a reboot. */
  private static Finding renewIds(Node node) {
    return node.read(Command.of("podman", "ps", "--quiet")).isBlank()
        ? Finding.drift(
            Change.of("Make podman use the new ids", Command.of("podman", "system", "migrate"))
                .interrupting())
        : DiskPassphrase.warn(
            node, Finding.needsReboot("Containers still run with too few subordinate ids"));
  }

  @Override
  public Removal removal(Inspection<NoSettings> inspection, Removal.Depth depth) {
    Removal nothing = Removal.of(List.of());
    return depth == Removal.Depth.PURGE
        ? nothing.leaving("The user's groups and lingering, on which other services may rely")
        : nothing;
  }

  private static List<Group> groups(BatchRead batch) {
    String own = batch.read(OWN_GROUP_ID).strip();
    return batch
        .output(GROUPS)
        .stdout()
        .lines()
        .map(line -> line.split(":"))
        .filter(fields -> fields.length > 2 && !fields[2].equals(own))
        .map(fields -> new Group(fields[0], fields[2]))
        .toList();
  }

  private static String lacking(List<Group> groups, List<String> ids) {
    return groups.stream()
        .filter(group -> !ids.contains(group.id()))
        .map(Group::name)
        .collect(joining(","));
  }

  private static Command usermod(String option, String value, String user) {
    return Command.of("usermod", option, value, user).asRoot();
  }
}
