package dev.strixup.gateway;

import dev.strixup.api.Command;
import dev.strixup.api.Node;
import dev.strixup.containers.UserService;
import dev.strixup.toolkit.ManagedFile;
import java.util.ArrayList;
import java.util.List;

/** The gateway's two services. They are apart, so that the scheduler's end cuts no stream. */
final class Services {
  static final UserService NGINX = new UserService("gateway");
  static final UserService SCHEDULER = new UserService("scheduler");
  private static final List<String> PROGRAM =
      List.of("scheduler.py", "traffic.py", "access.py", "tally.py", "node.py");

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
    PROGRAM.forEach(name -> files.add(SCHEDULER.file(name, resource(name))));
    return new UserService.Definition(
        "The gateway's scheduler, for strixup",
        List.of(
            "/usr/bin/python3", "-B", SCHEDULER.folder() + "/scheduler.py", SettingsFiles.FOLDER),
        List.of(),
        files,
        List.of(),
        resource("scheduler.service"));
  }

  static ManagedFile socketUnit() {
    return ManagedFile.user(
        ".config/systemd/user/" + SCHEDULER.name() + ".socket", resource("scheduler.socket"));
  }

  private static String resource(String name) {
    return Command.resource(Services.class, name);
  }
}
