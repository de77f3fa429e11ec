package dev.strixup.ray;

import dev.strixup.api.Command;
import dev.strixup.api.Finding;
import dev.strixup.api.Inspection;
import dev.strixup.api.StepSpec;
import dev.strixup.api.Targets;
import dev.strixup.containers.Container;
import dev.strixup.containers.PortFilter;
import dev.strixup.containers.UserService;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;

/** How Ray runs on a node, and how its clients reach it. */
final class Ray {
  static final UserService SERVICE = new UserService("ray");
  static final PortFilter FILTER = new PortFilter(SERVICE, 60121);
  static final String TOKEN = SERVICE.folder() + "/token";
  static final String TOKEN_INSIDE = SERVICE.folderInside() + "/token";

  private static final String SESSIONS = ".local/state/strixup/ray";

  // Ray's default is 30% of the memory, which the GPU shares, and vLLM hardly uses the store.
  private static final long OBJECT_STORE_BYTES = 256L << 20;

  private static final Map<String, String> DAEMON =
      Map.of(
          // The monitor counts the GPU's share of unified memory, and kills ranks as they load.
          "RAY_memory_monitor_refresh_ms", "0",
          // Each node has one GPU, and every task may see it.
          "RAY_EXPERIMENTAL_NOSET_HIP_VISIBLE_DEVICES", "1",
          "RAY_ACCEL_ENV_VAR_OVERRIDE_ON_ZERO", "0",
          // By default, Ray runs ranks at a lower priority than other processes, and all ranks wait
          // for the slowest.
          "RAY_worker_niceness", "0",
          // Idle workers, one for each processor, would only take memory.
          "RAY_enable_worker_prestart", "0",
          "RAY_prestart_worker_first_driver", "0");

  private Ray() {}

  static StepSpec.Builder<RaySettings> step(String id, Targets targets) {
    return StepSpec.of(id, RaySettings.class)
        .on(targets)
        .needs(Container.IMAGE, Container.ACCELERATOR, Container.ADDRESS, Container.TRANSPORT)
        .needs(Container.STORED)
        .uses(Container.CACHE);
  }

  static String address(Inspection<RaySettings> inspection) {
    return inspection.fact(inspection.head(), Container.ADDRESS)
        + ":"
        + inspection.settings().port();
  }

  /** Inspects the node's port filter and Ray service. Every node uses the head's token. */
  static Finding daemon(Inspection<RaySettings> inspection, String token, List<String> role) {
    List<String> start = new ArrayList<>(List.of("ray", "start", "--block"));
    start.addAll(role);
    start.add("--node-ip-address=" + inspection.fact(Container.ADDRESS));
    start.add("--num-gpus=" + (Container.hasGpu(inspection) ? 1 : 0));
    start.add("--object-store-memory=" + OBJECT_STORE_BYTES);
    start.add("--disable-usage-stats");
    Container container =
        configured(
            inspection,
            Container.onFabric(inspection)
                .named(SERVICE.name())
                .env(DAEMON)
                .env(inspection.settings().env()));
    UserService.Definition definition =
        new UserService.Definition(
            "Ray, for strixup",
            container.runThrough(SERVICE.folder() + "/container.sh", start),
            // The folder itself stays, since running containers have it mounted.
            List.of("/usr/bin/find", SESSIONS, "-mindepth", "1", "-delete"),
            List.of(
                SERVICE.file("token", token).asSecret(),
                SERVICE.file("container.sh", Container.launcher()),
                SERVICE.file("allreduce.py", Container.allReduceProgram()),
                SERVICE.file("cluster.py", Command.resource(Ray.class, "cluster.py"))));
    return SERVICE.noticeOfRestart(
        FILTER.inspectWithService(inspection, definition, inspection.nodes(), OptionalInt.empty()),
        "Ray restarts. Clients of a server on Ray wait until its model has loaded again.");
  }

  /** Returns a command that runs {@code cluster.py} in a container next to Ray's head. */
  static Command client(Inspection<RaySettings> inspection, int seconds, List<String> arguments) {
    List<String> command = new ArrayList<>(List.of("timeout", "--kill-after=5", "" + seconds));
    command.addAll(List.of("python3", SERVICE.folderInside() + "/cluster.py"));
    command.addAll(arguments);
    return configured(inspection, Container.plain(inspection).beside(SERVICE.name()))
        .env(Map.of("RAY_ADDRESS", address(inspection)))
        .run(command);
  }

  private static Container configured(Inspection<RaySettings> inspection, Container container) {
    // The mode's default differs between Ray's versions, and mixed modes are refused.
    Container shielded =
        FILTER
            .shield(container)
            .env(Map.of("RAY_AUTH_MODE", "token", "RAY_AUTH_TOKEN_PATH", TOKEN_INSIDE));
    // Despite its name, this variable works on Linux. Without it, Ray replaces a loopback address
    // with the LAN address.
    return inspection.fact(Container.ADDRESS).startsWith("127.")
        ? shielded.env(Map.of("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0"))
        : shielded;
  }
}
