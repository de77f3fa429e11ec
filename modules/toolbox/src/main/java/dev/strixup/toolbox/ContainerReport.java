package dev.strixup.toolbox;

import dev.strixup.api.Problem;
import dev.strixup.toolkit.Checklist;
import java.util.HashMap;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** What {@code inside.sh} found in a container, and what that means. */
record ContainerReport(Map<String, String> sections) {
  private static final String MISSING = "(not in the image)";
  private static final Pattern GPU = Pattern.compile("Name: +(gfx\\w+)");

  static ContainerReport parse(String output) {
    Map<String, String> sections = new HashMap<>();
    for (String section : ("\n" + output).split("\n== ")) {
      String[] parts = section.split("\n", 2);
      sections.put(parts[0].strip(), parts.length == 2 ? parts[1].strip() : "");
    }
    return new ContainerReport(sections);
  }

  boolean complete() {
    return sections.containsKey("end");
  }

  void checkGpu(Checklist checks) {
    String devices = get("gpu-devices");
    Matcher gpu = GPU.matcher(get("rocminfo"));
    if (!devices.contains("/dev/kfd") || !devices.contains("renderD")) {
      checks.fail(
          "container-gpu",
          new Problem(
              "A container may not open /dev/kfd and a render node",
              "It may open: " + (devices.isEmpty() ? "neither" : devices),
              "The user needs the groups render and video, and podman needs the runtime crun."
                  + " Reboot the node if the groups are new."));
    } else if (get("rocminfo").equals(MISSING)) {
      checks.warn(unproven("GPU", "rocminfo"));
    } else if (gpu.find()) {
      checks.note("ROCm sees the GPU " + gpu.group(1) + " from inside a container");
    } else {
      checks.fail(
          "container-gpu",
          new Problem(
              "ROCm finds no GPU from inside a container",
              get("rocminfo"),
              "Look for amdgpu errors in `journalctl -k`, and use an image built for this GPU."));
    }
  }

  void checkRdma(Checklist checks) {
    String verbs = get("ibv_devinfo");
    if (get("rdma-devices").isEmpty()) {
      checks.fail(
          "container-rdma",
          new Problem(
              "A container may not open any /dev/infiniband/uverbs device",
              get("rdma-port"),
              "Check their owner and mode. Reboot the node if the user's groups are new."));
    } else if (verbs.equals(MISSING)) {
      checks.warn(unproven("RDMA device", "ibv_devinfo"));
    } else if (verbs.contains("PORT_ACTIVE")) {
      checks.note("The RDMA port " + get("rdma-port") + " is active from inside a container");
    } else {
      checks.fail(
          "container-rdma",
          new Problem(
              "The RDMA port " + get("rdma-port") + " is not active from inside a container",
              verbs,
              "If the link is up on the host, the image's rdma-core does not suit this card or"
                  + " kernel: use a newer image."));
    }
  }

  void checkMemlock(Checklist checks) {
    if (get("memlock").equals("unlimited")) {
      checks.note("Locked memory is unlimited inside a container");
    } else {
      checks.fail(
          "memlock",
          new Problem(
              "A container may lock only "
                  + get("memlock")
                  + " KiB, but RDMA needs unlimited locked memory",
              "ulimit -l, in a container under the user's service manager",
              "Set LimitMEMLOCK=infinity for user@.service, then reboot the node."));
    }
  }

  private static Problem unproven(String what, String tool) {
    return new Problem(
        "The " + what + " is unproven: a container may open it, but the image has no " + tool,
        "",
        "Use an image that has " + tool + ".");
  }

  private String get(String section) {
    return sections.getOrDefault(section, "");
  }
}
