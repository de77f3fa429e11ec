package dev.strixup.cli.command;

import dev.strixup.api.Node;
import dev.strixup.api.Subject;
import dev.strixup.cli.view.Terminal;
import dev.strixup.cli.workspace.CommandContext;
import dev.strixup.cli.workspace.InteractiveLogin;
import dev.strixup.cli.workspace.KeyInstallation;
import dev.strixup.runtime.BadInput;
import dev.strixup.runtime.Json;
import dev.strixup.runtime.Parallel;
import dev.strixup.runtime.cluster.ClusterFile;
import dev.strixup.runtime.cluster.ClusterSettings;
import dev.strixup.runtime.cluster.ModuleChoice;
import dev.strixup.runtime.cluster.ModuleContents;
import dev.strixup.runtime.cluster.Requirement;
import dev.strixup.runtime.nodes.ClusterAccess;
import dev.strixup.runtime.nodes.StepContext;
import dev.strixup.runtime.settings.Keys;
import dev.strixup.runtime.settings.Mistake;
import dev.strixup.ssh.Destination;
import dev.strixup.ssh.Endpoint;
import dev.strixup.ssh.Refusal;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    description = "Look at the hosts, and write a commented cluster file.",
    footer =
        "%nExamples:%n  strixup init ops@halo-a ops@halo-b%n  strixup init -F ./ssh_config -o attic.yaml halo-a halo-b")
final class InitCommand extends LeafCommand {
  @Parameters(
      arity = "1..*",
      paramLabel = "HOST",
      description = "[user@]host[:port], or an SSH alias. The first is the head.")
  List<String> hosts = List.of();

  @Option(
      names = {"-o", "--output"},
      paramLabel = "FILE",
      description = "The file to write (default: cluster.yaml). Never overwritten.")
  Path output = FileCommand.USUAL;

  @Option(
      names = {"-F", "--ssh-config"},
      paramLabel = "CONFIG",
      description = "An SSH configuration file, as with ssh -F.")
  @Nullable Path sshConfig;

  @Option(
      names = "--with",
      paramLabel = "MODULE",
      description = "An opt-in module to choose, such as another serving engine.")
  List<String> with = new ArrayList<>();

  @Override
  int run(CommandContext context, Terminal terminal) {
    if (Files.exists(output, LinkOption.NOFOLLOW_LINKS)) {
      throw new BadInput(
          output + " exists, and init never overwrites a file",
          "Move it away, or name another with --output.");
    }
    SortedMap<String, ModuleContents> modules = context.modules();
    for (String module : with) {
      if (!modules.containsKey(module)) {
        throw new BadInput(
            "No module is called " + Mistake.quote(module), Keys.suggest(module, modules.keySet()));
      }
    }
    StringBuilder text = new StringBuilder(header());
    ClusterFile file = ClusterFile.parse(output, text.toString());
    ClusterAccess access =
        context.access(new ClusterFile.Checked(file.bare(), Map.of(), List.of(), List.of()));
    admit(access, file, terminal);
    text.append(sections(modules, with, new StepContext(access).nodes()));
    write(output, text.toString(), StandardOpenOption.CREATE_NEW);
    terminal.verbatim(text.toString());
    terminal.line("Wrote %s. Next: strixup apply %s".formatted(output, output));
    terminal.object(Map.of("file", output.toAbsolutePath().toString()));
    return 0;
  }

  private String header() {
    StringBuilder nodes = new StringBuilder("nodes:\n");
    for (String host : hosts) {
      if (Destination.parse(host).isEmpty()) {
        throw new BadInput(
            Mistake.quote(host) + " is not [user@]host[:port]",
            "Give each host as an argument of its own.");
      }
      nodes.append("  - ssh: ").append(scalar(host)).append('\n');
    }
    return "# Whatever is left out is discovered or defaulted; strixup schema --markdown lists it all.\n"
        + "version: 1\nname: "
        + scalar(ClusterSettings.nameFor(Destination.parse(hosts.get(0)).orElseThrow().host()))
        + (sshConfig == null
            ? ""
            : "\nssh:\n  config: " + scalar(sshConfig.toAbsolutePath().normalize().toString()))
        + "\n"
        + nodes;
  }

  /** Where only a password works, OpenSSH's own tool asks for it and installs the key. */
  private static void admit(ClusterAccess access, ClusterFile file, Terminal terminal) {
    InteractiveLogin login = new InteractiveLogin(access, terminal);
    SortedMap<Integer, RuntimeException> unusable = login.attempt();
    boolean installed = false;
    for (Map.Entry<Integer, RuntimeException> node : unusable.entrySet()) {
      Endpoint endpoint = access.cluster().nodes().get(node.getKey()).endpoint();
      if (node.getValue() instanceof Refusal refusal
          && refusal.kind() == Refusal.Kind.KEY_REFUSED
          && terminal.agrees(
              endpoint + " accepts none of your keys. Install one, using its password?")) {
        KeyInstallation.run(endpoint, file.sshConfig());
        installed = true;
      }
    }
    login.require(installed ? login.attempt() : unusable);
  }

  /** A section would choose an opt-in module, so one that was not asked for is only named. */
  static String sections(
      SortedMap<String, ModuleContents> modules, List<String> asked, List<Node> nodes) {
    Set<String> chosen = new HashSet<>(ModuleChoice.usualWith(asked, modules).modules().keySet());
    Requirement.of(chosen, modules).forEach(required -> chosen.add(required.module()));
    return String.join(
        "",
        Parallel.map(
            List.copyOf(modules.entrySet()),
            module ->
                chosen.contains(module.getKey())
                    ? section(module.getKey(), module.getValue(), nodes, asked)
                    : mention(module.getKey(), module.getValue())));
  }

  private static String mention(String module, ModuleContents contents) {
    String others = String.join(" and ", contents.replaces());
    return contents.optIn()
        ? "\n# The module %s runs%s only if you add its section:\n# %s:\n"
            .formatted(module, others.isEmpty() ? "" : ", in place of " + others + ",", module)
        : "";
  }

  private static String section(
      String module, ModuleContents contents, List<Node> nodes, List<String> asked) {
    Subject.Proposal proposal =
        contents
            .subject()
            .map(subject -> subject.propose(nodes))
            .orElse(new Subject.Proposal(List.of(), Map.of()));
    StringBuilder text = new StringBuilder();
    proposal.comments().stream()
        .flatMap(String::lines)
        .forEach(
            line ->
                text.append("# ")
                    .append(line.replaceAll("[\\p{Cc}\\p{Zl}\\p{Zp}]", " "))
                    .append('\n'));
    if ((contents.optIn() && asked.contains(module)) || !proposal.settings().isEmpty()) {
      text.append(module).append(":\n");
      proposal
          .settings()
          .forEach(
              (key, value) ->
                  text.append("  ").append(key).append(": ").append(scalar(value)).append('\n'));
    }
    return text.isEmpty() ? "" : "\n" + text;
  }

  /** A JSON string is also a YAML one. */
  private static String scalar(String value) {
    return value.matches("[\\w/]([\\w./@:+-]*[\\w/])?") && !value.equals("null")
        ? value
        : Json.write(value);
  }
}
