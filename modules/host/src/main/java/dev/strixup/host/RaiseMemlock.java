package dev.strixup.host;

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
import dev.strixup.toolkit.ManagedFile;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.osgi.service.component.annotations.Component;

/**
 * Lets logins and the user's services lock any amount of memory, as RDMA requires. The network
 * module knows the transport, so it decides whether the resulting limit is enough.
 */
@Component(service = Step.class)
public final class RaiseMemlock implements Step<NoSettings> {
  private static final String CHECK = "memlock";
  private static final String UNLIMITED = "unlimited";
  private static final List<String> LIMITS =
      List.of("/etc/security/limits.conf", "/etc/security/limits.d/*.conf");
  private static final String RDMA_DEVICES = "/sys/class/infiniband/*";
  private static final Command TRY_RAISING = Command.of("prlimit", "--memlock=unlimited", "true");
  private static final Command RELOAD = Command.of("systemctl", "daemon-reload").asRoot();

  @Override
  public StepSpec<NoSettings> spec() {
    return StepSpec.of("host.memlock", NoSettings.class)
        .needs(HostFacts.USER_NAME, HostFacts.UID)
        .gives(HostFacts.MEMLOCK)
        .checks(CHECK)
        .may("Remove your user's limit on locked memory, and reboot")
        .build();
  }

  @Override
  public Finding inspect(Inspection<NoSettings> inspection) {
    Node node = inspection.node();
    String user = inspection.fact(HostFacts.USER_NAME);
    String uid = inspection.fact(HostFacts.UID);
    Command query = UserServices.query(uid);
    BatchRead batch =
        BatchRead.asRoot(
            node,
            List.of(LIMITS.get(0), LIMITS.get(1), RDMA_DEVICES, forServices(uid).path()),
            query,
            TRY_RAISING);
    UserServices services = UserServices.parse(batch.read(query));
    if (services.changing()) {
      return Finding.waiting("The service manager of " + user + " is " + services.state());
    }
    boolean raisable = batch.output(TRY_RAISING).ok();
    // A service manager that is not running will start with the saved limit.
    String live = services.running() ? services.memlock() : raisable ? UNLIMITED : "0";
    Finding.Satisfied satisfied = Finding.satisfied().fact(HostFacts.MEMLOCK, live);
    if (!raisable) {
      // A limit that cannot be set would make PAM refuse every login.
      return satisfied.note("Even root cannot raise the memlock limit here, so it stays as it is.");
    }

    boolean rdma = !batch.paths(RDMA_DEVICES).isEmpty() && !inspection.waived(CHECK);
    boolean reboot = rdma && !live.equals(UNLIMITED);
    List<Change> changes = unsaved(batch, services, user, uid);
    if (changes.isEmpty()) {
      return reboot
          ? DiskPassphrase.warn(
              node,
              Finding.needsReboot("The services of " + user + " still have the old memlock limit"))
          : satisfied;
    }
    Problem problem =
        new Problem(
            "No saved setting lifts the memlock limit of " + user + ", as RDMA needs",
            "Its services may now lock: " + live,
            "Set memlock to unlimited in /etc/security/limits.d and for user@.service, and reboot.");
    Finding.Drift drift =
        Finding.drift(reboot ? changes.stream().map(Change::atNextBoot).toList() : changes)
            .fact(HostFacts.MEMLOCK, live);
    return DiskPassphrase.warn(node, rdma ? drift.because(problem) : drift.warning(problem));
  }

  @Override
  public Removal removal(Inspection<NoSettings> inspection, Removal.Depth depth) {
    if (depth != Removal.Depth.PURGE) {
      return Removal.of(List.of());
    }
    Node node = inspection.node();
    Removal logins = forLogins(node.read(Command.of("id", "-un")).strip()).removal(node);
    Removal services = forServices(node.read(Command.of("id", "-u")).strip()).removal(node);
    List<Change> changes = new ArrayList<>(logins.changes());
    changes.addAll(services.changes());
    if (!services.changes().isEmpty()) {
      changes.add(Change.of("Reload systemd", RELOAD));
    }
    return new Removal(
        changes, Stream.concat(logins.left().stream(), services.left().stream()).toList());
  }

  /**
   * Returns the changes that save the limit. The user's own settings count as well as strixup's.
   */
  private static List<Change> unsaved(
      BatchRead batch, UserServices services, String user, String uid) {
    List<String> files = LIMITS.stream().flatMap(each -> batch.paths(each).stream()).toList();
    ManagedFile logins = forLogins(user);
    boolean loginsSaved = LoginLimits.lift(files.stream().map(batch::text).toList(), user);
    // Where the manager is started through pam_limits, a hand-written limit reaches it too.
    boolean throughPam =
        loginsSaved && !files.contains(logins.path()) && services.memlock().equals(UNLIMITED);

    List<Change> changes = new ArrayList<>();
    if (!loginsSaved) {
      batch.drift(logins).ifPresent(changes::add);
    }
    if (!services.memlockSaved() && !throughPam) {
      batch.drift(forServices(uid)).ifPresent(changes::add);
      changes.add(Change.of("Reload systemd", RELOAD));
    }
    return changes;
  }

  private static ManagedFile forLogins(String user) {
    return ManagedFile.system(
        "/etc/security/limits.d/99-strixup.conf",
        "# Written by strixup: RDMA pins the memory that it sends.\n%s - memlock unlimited\n"
            .formatted(user));
  }

  private static ManagedFile forServices(String uid) {
    return ManagedFile.system(
        "/etc/systemd/system/user@" + uid + ".service.d/99-strixup.conf",
        """
        # Written by strixup: RDMA pins the memory that it sends.
        [Service]
        LimitMEMLOCK=infinity
        """);
  }
}
