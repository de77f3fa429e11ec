package dev.strixup.cli.command;

import dev.strixup.api.Node;
import dev.strixup.cli.command.ClusterDraft.Choice;
import dev.strixup.cli.view.RecommendedView;
import dev.strixup.cli.view.RecommendedView.Offer;
import dev.strixup.cli.view.Terminal;
import dev.strixup.cli.workspace.CommandContext;
import dev.strixup.cli.workspace.InteractiveLogin;
import dev.strixup.cli.workspace.KeyInstallation;
import dev.strixup.runtime.BadInput;
import dev.strixup.runtime.cluster.ClusterFile;
import dev.strixup.runtime.cluster.ModuleContents;
import dev.strixup.runtime.nodes.ClusterAccess;
import dev.strixup.runtime.nodes.StepContext;
import dev.strixup.runtime.settings.Keys;
import dev.strixup.runtime.settings.Mistake;
import dev.strixup.ssh.Endpoint;
import dev.strixup.ssh.Refusal;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    description = "Inspect the hosts, and write a commented cluster file.",
    footer =
        "%nExamples:%n  strixup init ops@halo-a ops@halo-b%n"
            + "  strixup init ops@halo-a --name attic --model openai/gpt-oss-120b%n"
            + "  strixup init -F ./ssh_config -o attic.yaml halo-a halo-b")
final class InitCommand extends LeafCommand {
  @Parameters(
      arity = "1..*",
      paramLabel = "HOST",
      description = "[user@]host[:port], or an SSH alias. The first host is the head node.")
  List<String> hosts = List.of();

  @Option(
      names = {"-o", "--output"},
      paramLabel = "FILE",
      description = "The file to write (default: cluster.yaml). It must not exist yet.")
  Path output = FileCommand.USUAL;

  @Option(
      names = {"-F", "--ssh-config"},
      paramLabel = "CONFIG",
      description = "An SSH configuration file, as with ssh -F.")
  @Nullable Path sshConfig;

  @Option(
      names = "--name",
      paramLabel = "NAME",
      description = "The cluster's name (default: made from the hosts' names).")
  @Nullable String name;

  @Option(
      names = "--model",
      paramLabel = "MODEL",
      description =
          "The model to serve, which also selects the serving engine (default: a recommended model).")
  @Nullable String model;

  @Option(
      names = "--with",
      paramLabel = "MODULE",
      description = "Enable an optional module, such as another serving engine.")
  List<String> with = new ArrayList<>();

  @Override
  int run(CommandContext context, Terminal terminal) {
    if (Files.exists(output, LinkOption.NOFOLLOW_LINKS)) {
      throw new BadInput(
          output + " exists, and init never overwrites a file",
          "Move it, or name another file with --output.");
    }
    SortedMap<String, ModuleContents> modules = context.modules();
    for (String module : with) {
      if (!modules.containsKey(module)) {
        throw new BadInput(
            "No module is called " + Mistake.quote(module), Keys.suggest(module, modules.keySet()));
      }
    }
    Engines engines = new Engines(modules, with);
    String header =
        ClusterDraft.header(hosts, Optional.ofNullable(name), Optional.ofNullable(sshConfig));
    ClusterFile file = orRefuse(() -> ClusterFile.parse(output, header));
    Optional<Choice> given =
        Optional.ofNullable(model).map(it -> new Choice(engines.serving(it), it, List.of()));
    given.ifPresent(
        it -> orRefuse(() -> ClusterFile.parse(output, header + it.section()).check(modules)));
    ClusterAccess access =
        context.access(new ClusterFile.Checked(file.bare(), Map.of(), List.of(), List.of()));
    admit(access, file, terminal);
    List<Node> nodes = new StepContext(access).nodes();
    Optional<Choice> choice = given.or(() -> choose(engines, nodes, terminal));
    String text = header + ClusterDraft.sections(modules, with, nodes, choice);
    write(output, text, StandardOpenOption.CREATE_NEW);
    terminal.verbatim(text);
    // A third-party module may require a setting that it does not propose.
    context.checkIfPossible(ClusterFile.parse(output, text));
    terminal.line("Wrote %s. Next: strixup apply %s".formatted(output, output));
    terminal.object(Map.of("file", output.toAbsolutePath().toString()));
    return 0;
  }

  /** Reports a mistake in the arguments without its line number, since there is no file yet. */
  private <T> T orRefuse(Supplier<T> check) {
    try {
      return check.get();
    } catch (BadInput bad) {
      String place = "^" + Pattern.quote(output.toString()) + ":\\d+: ";
      throw new BadInput(
          String.valueOf(bad.getMessage()).replaceFirst(place, ""), bad.suggestion());
    }
  }

  /**
   * Chooses a model. Returns empty if the nodes are too small for any starter model, in which case
   * the engine's own proposal is used.
   */
  private static Optional<Choice> choose(Engines engines, List<Node> nodes, Terminal terminal) {
    List<Offer> offers = engines.offers(nodes);
    return engines
        .starter(offers)
        .map(starter -> terminal.keyboard() ? ask(offers, starter, terminal) : starter)
        .map(offer -> new Choice(offer.engine(), offer.listed().model(), offers));
  }

  private static Offer ask(List<Offer> offers, Offer starter, Terminal terminal) {
    terminal.tell(new RecommendedView(offers).text(true));
    String question =
        "Which model should the cluster serve? [1-%d, default %d]"
            .formatted(offers.size(), offers.indexOf(starter) + 1);
    while (true) {
      String answer = terminal.ask(question).orElse("");
      if (answer.isEmpty()) {
        return starter;
      }
      if (answer.matches("[1-9]\\d{0,3}") && Integer.parseInt(answer) <= offers.size()) {
        return offers.get(Integer.parseInt(answer) - 1);
      }
      terminal.note("Type a number from the list. For any other model, run init with --model.");
    }
  }

  /**
   * Logs in to the nodes. If a node accepts none of the user's keys, ssh-copy-id asks for the
   * password and installs one.
   */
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
}
