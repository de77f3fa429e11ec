package dev.strixup.gateway;

import dev.strixup.api.Command;
import dev.strixup.api.Node;
import dev.strixup.containers.UserService;
import dev.strixup.toolkit.ManagedFile;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * The gateway's services. They are separate, so that stopping the scheduler interrupts no stream.
 */
final class Services {
  static final UserService NGINX = new UserService("gateway");
  static final UserService SCHEDULER = new UserService("scheduler");
  static final UserService LINKS = new UserService("links");
  private static final List<String> SHARED =
      List.of("node.py", "access.py", "holds.py", "servers.py");
  private static final List<String> OF_SCHEDULER =
      List.of(
          "scheduler.py",
          "api.py",
          "control.py",
          "dispatcher.py",
          "traffic.py",
          "loader.py",
          "roster.py",
          "routing.py",
          "replies.py",
          "spool.py",
          "tally.py",
          "exposition.py");

  private Services() {}

  /** Whether an {@code apply} has ever got as far as starting the gateway. */
  static boolean wereInstalled(Node head) {
    return head.probe(Command.of("test", "-e", SCHEDULER.folder())).ok();
  }

  static UserService.Definition nginx() {
    return new UserService.Definition(
        "The gateway to the model, for strixup",
        List.of(InstallNginx.PROGRAM, "-e", "stderr"),
        List.of(),
        List.of(),
        List.of(),
        resource("nginx.service"));
  }

  static UserService.Definition scheduler() {
    List<ManagedFile> files = new ArrayList<>(List.of(socketUnit()));
    files.addAll(program(SCHEDULER, OF_SCHEDULER));
    return new UserService.Definition(
        "The gateway's scheduler, for strixup",
        List.of(
            "/usr/bin/python3", "-B", SCHEDULER.folder() + "/scheduler.py", SettingsFiles.FOLDER),
        List.of(),
        files,
        List.of(),
        resource("scheduler.service"));
  }

  static UserService.Definition links() {
    return new UserService.Definition(
        "The gateway's links to other nodes, for strixup",
        List.of("/usr/bin/python3", "-B", LINKS.folder() + "/links.py", SettingsFiles.FOLDER),
        List.of(),
        program(LINKS, List.of("links.py", "agent.py")),
        List.of(),
        resource("links.service"));
  }

  private static List<ManagedFile> program(UserService service, List<String> own) {
    return Stream.concat(own.stream(), SHARED.stream())
        .map(name -> service.file(name, resource(name)))
        .toList();
  }

  static ManagedFile socketUnit() {
    return ManagedFile.user(
        ".config/systemd/user/" + SCHEDULER.name() + ".socket", resource("scheduler.socket"));
  }

  private static String resource(String name) {
    return Command.resource(Services.class, name);
  }
}
