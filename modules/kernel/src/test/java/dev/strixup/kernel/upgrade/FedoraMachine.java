package dev.strixup.kernel.upgrade;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.strixup.api.Output;
import dev.strixup.testkit.FakeNode;
import dev.strixup.testkit.Program;
import dev.strixup.toolkit.Fields;
import java.util.List;

/**
 * A fake Fedora node. Each kernel has an entry of its own, and makes itself the default unless told
 * otherwise.
 */
final class FedoraMachine extends Machine {
  FedoraMachine(FakeNode node) {
    super(node, "grub2", "6.18.9-200.fc43.x86_64", "6.19.2-200.fc43.x86_64");
    node.file("/etc/os-release", "ID=fedora\n")
        .file(Fedora.SETTINGS, "UPDATEDEFAULT=yes\nDEFAULTKERNEL=kernel-core\n")
        .file("/boot/grub2/grub.cfg", "   set default=\"${saved_entry}\"\n")
        .on("rpm", command -> each("kernel %1$s\nkernel-core %1$s\nkernel-modules %1$s\n"))
        .on(
            "ls",
            command ->
                Program.prints(String.join("\n", node.files().keySet()).replace("/boot/", "")))
        .on("grubby", command -> grubby(command.arguments()));
    does("grub2-set-default", words -> node.state().put("saved_entry", words.get(1)));
    does("kernel-install", words -> install(words.get(2)));
    does(
        "install-packages.sh",
        words -> {
          String release = Choice.parse(node.files().get(Choice.PATH)).trial();
          assertThat(words)
              .contains(
                  "--setopt=installonly_limit=0",
                  "kernel-core-" + release,
                  "kernel-modules-" + release);
          install(release);
        });
    node.on("dnf", command -> Program.fails(1, "Operation aborted by the user."));
    does(
        "sed",
        words -> {
          String[] edit = words.get(3).split("/", -1);
          node.files()
              .compute(words.get(4), (path, text) -> text.replaceAll("(?m)" + edit[1], edit[2]));
        });
    prints("offers.sh", "kernel-core 6.19.2-200.fc43\n\n");
    install(old);
  }

  @Override
  void install(String release) {
    node.file("/boot/vmlinuz-" + release, "").file("/boot/initramfs-" + release + ".img", "");
    node.state().put("4c-" + release, "ro quiet");
    if (Fields.parse(node.files().get(Fedora.SETTINGS), '=').get("UPDATEDEFAULT").equals("yes")) {
      node.state().put("saved_entry", "4c-" + release);
    }
  }

  @Override
  String defaultEntry() {
    return node.state().get("saved_entry");
  }

  @Override
  String releaseOf(String entry) {
    return entry.substring("4c-".length());
  }

  @Override
  String argumentsOf(String entry) {
    return node.state().get(entry);
  }

  void remove(String release) {
    node.files().keySet().removeIf(path -> path.startsWith("/boot/") && path.contains(release));
  }

  private Output grubby(List<String> words) {
    if (words.contains("--default-kernel")) {
      return Program.prints("/boot/vmlinuz-" + defaultKernel() + "\n");
    }
    if (words.contains("--info=ALL")) {
      return each("index=0\nkernel=\"/boot/vmlinuz-%1$s\"\nargs=\"%2$s\"\nid=\"4c-%1$s\"\n");
    }
    String entry = words.get(1).replace("--update-kernel=/boot/vmlinuz-", "4c-");
    String[] edit = words.get(2).split("=", 2);
    String rest = argumentsOf(entry).replace(" " + edit[1], "");
    node.state().put(entry, edit[0].equals("--args") ? rest + " " + edit[1] : rest);
    return Program.prints("");
  }

  private Output each(String form) {
    return Program.prints(
        installed().stream()
            .map(release -> form.formatted(release, argumentsOf("4c-" + release)))
            .collect(joining()));
  }
}
