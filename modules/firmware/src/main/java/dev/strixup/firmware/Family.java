package dev.strixup.firmware;

import dev.strixup.api.Command;
import dev.strixup.toolkit.OsRelease;
import dev.strixup.toolkit.Packages;
import java.util.Locale;
import java.util.Optional;

/** The distributions that differ in how they ship firmware. */
enum Family {
  FEDORA,
  UBUNTU,
  DEBIAN;

  static Family of(OsRelease os) {
    if (os.packages().equals(Optional.of(Packages.DNF))) {
      return FEDORA;
    }
    return os.id().equals("ubuntu") || os.like().contains("ubuntu") ? UBUNTU : DEBIAN;
  }

  /** Returns the family's name in hardware.json. */
  String key() {
    return name().toLowerCase(Locale.ROOT);
  }

  /** Drivers may load from the initramfs, with its own copy of their firmware and options. */
  String rebuildAndReboot() {
    return "Then run sudo %s, and reboot."
        .formatted(this == FEDORA ? "dracut --force" : "update-initramfs -u");
  }

  String initramfs(String kernel) {
    return this == FEDORA ? "/boot/initramfs-" + kernel + ".img" : "/boot/initrd.img-" + kernel;
  }

  Command rebuild(String kernel) {
    return this == FEDORA
        ? Command.of("dracut", "--force", "--kver", kernel)
        : Command.of("update-initramfs", "-u", "-k", kernel);
  }
}
