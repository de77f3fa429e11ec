package dev.strixup.toolbox;

import dev.strixup.api.Command;
import dev.strixup.api.Finding;
import dev.strixup.api.Inspection;
import dev.strixup.api.Problem;
import dev.strixup.api.Step;
import dev.strixup.api.StepSpec;
import dev.strixup.toolkit.Checklist;
import dev.strixup.toolkit.Fields;
import java.util.List;
import java.util.Optional;
import org.osgi.service.component.annotations.Component;

/** Checks that the SSH user can run rootless containers. This works before podman is installed. */
@Component(service = Step.class)
public final class CheckLogin implements Step<ToolboxSettings> {
  /**
   * The podman check needs this fact, so that {@code doctor} does not report the same fault twice.
   */
  static final String ROOTLESS = "toolbox.rootless";

  private static final String MAKE_USER =
      """
      useradd --create-home --shell /bin/bash strix
      install -d -o strix -g strix -m 700 ~strix/.ssh
      install -o strix -g strix -m 600 ~root/.ssh/authorized_keys ~strix/.ssh
      echo 'strix ALL=(ALL) NOPASSWD: ALL' > /etc/sudoers.d/strix
      """;

  /** The settings that switch user namespaces off when they are 0, with a value that works. */
  private static final List<String> SWITCHES =
      List.of("user.max_user_namespaces=15000", "kernel.unprivileged_userns_clone=1");

  @Override
  public StepSpec<ToolboxSettings> spec() {
    return StepSpec.of("toolbox.login", ToolboxSettings.class).preflight().gives(ROOTLESS).build();
  }

  @Override
  public Finding inspect(Inspection<ToolboxSettings> inspection) {
    Fields login =
        Fields.parse(inspection.node().read(Command.script(CheckLogin.class, "login.sh")), '=');
    Checklist checks = new Checklist(inspection);
    if (login.get("uid").equals("0")) {
      checks.fail(root(login));
    }
    namespaces(login).ifPresent(checks::fail);
    idMaps(login).ifPresent(checks::fail);
    checks.fact(ROOTLESS, "true");
    return checks.finding();
  }

  private static Problem root(Fields login) {
    return new Problem(
        "The SSH user is root, and strixup runs its containers as an ordinary user",
        "",
        "Log in as a user who has sudo. To make one, %srun this on the node as root:\n%s"
                .formatted(login.get("sudo").isEmpty() ? "install sudo and " : "", MAKE_USER)
            + "Then write strix@ in place of root@ in the cluster file.");
  }

  private static Optional<Problem> namespaces(Fields login) {
    List<String> due = SWITCHES.stream().filter(on -> login.get(name(on)).equals("0")).toList();
    if (!due.isEmpty()) {
      return Optional.of(
          new Problem(
              "User namespaces are switched off, and rootless containers need them",
              String.join("\n", due.stream().map(on -> name(on) + " = 0").toList()),
              "On the node, run:\n"
                  + String.join("", due.stream().map(CheckLogin::save).toList())
                  + "sudo sysctl --system"));
    }
    return Optional.of(login.get("unshare"))
        .filter(refusal -> !refusal.isEmpty())
        .map(
            refusal ->
                new Problem(
                    "This login may not create a user namespace, which rootless containers need",
                    refusal,
                    "Look for RestrictNamespaces in `systemctl cat ssh sshd`, and for a denial by"
                        + " SELinux or AppArmor in `sudo journalctl --boot`. If the node is itself"
                        + " a container, its host must allow nesting."));
  }

  private static Optional<Problem> idMaps(Fields login) {
    return Optional.of(login.get("unprivileged"))
        .filter(programs -> !programs.isEmpty())
        .map(
            programs ->
                new Problem(
                    "Rootless containers cannot be given their user and group ids",
                    "Neither setuid nor given a capability: " + programs,
                    "On the node, run:\nsudo chmod 4755 " + programs));
  }

  /** The file's name sorts last, so that it wins over the file that switched them off. */
  private static String save(String setting) {
    return "echo " + setting + " | sudo tee -a /etc/sysctl.d/zz-user-namespaces.conf\n";
  }

  private static String name(String setting) {
    return setting.substring(0, setting.indexOf('='));
  }
}
