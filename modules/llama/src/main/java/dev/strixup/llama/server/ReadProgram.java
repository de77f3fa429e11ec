package dev.strixup.llama.server;

import dev.strixup.api.Command;
import dev.strixup.api.Finding;
import dev.strixup.api.Inspection;
import dev.strixup.api.Output;
import dev.strixup.api.Problem;
import dev.strixup.api.Step;
import dev.strixup.api.StepSpec;
import dev.strixup.api.Targets;
import dev.strixup.containers.Container;
import dev.strixup.containers.ContainerFailure;
import dev.strixup.llama.model.ServedModel;
import dev.strixup.llama.settings.Flags;
import dev.strixup.llama.settings.LlamaSettings;
import dev.strixup.serving.flags.Flag;
import dev.strixup.toolkit.Checklist;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.osgi.service.component.annotations.Component;

/**
 * Checks that the image has llama.cpp and that it accepts the user's flags. Its options change
 * often, so they are read from its help text before the running server is touched.
 */
@Component(service = Step.class)
public final class ReadProgram implements Step<LlamaSettings> {
  /** The RPC server's path in the image; a fact about the head, if it has one. */
  static final String WORKER = "llama.worker";

  /**
   * A fact about the head: the entries of {@link ServeCommand#OPTIONAL} that the image supports,
   * separated by spaces.
   */
  static final String OPTIONS = "llama.options";

  private static final Pattern WORKER_LINE = Pattern.compile("(?m)^worker: (/\\S+)$");
  private static final Pattern OPTION_LINE = Pattern.compile("(?m)^(-[\\w.-]+, +)*-[\\w.-]+");

  private static final Pattern ABILITIES =
      Pattern.compile("(?m)^(?:--spec-type|backend:) ([\\w,-]+)");

  @Override
  public StepSpec<LlamaSettings> spec() {
    return StepSpec.of("llama.program", LlamaSettings.class)
        .on(Targets.HEAD)
        .after("toolbox.image", "toolbox.proof")
        .needs(Container.IMAGE, Container.ACCELERATOR, ServedModel.NODES)
        .needs(Container.STORED)
        .uses(Container.CACHE)
        .gives(WORKER, OPTIONS)
        .build();
  }

  @Override
  public Finding inspect(Inspection<LlamaSettings> inspection) {
    return ContainerFailure.explain(inspection, List.of(inspection.head()), () -> read(inspection));
  }

  private static Finding read(Inspection<LlamaSettings> inspection) {
    String script = Command.resource(ReadProgram.class, "describe.sh");
    // Some builds look for their GPU even to print the help, and abort without one.
    Command describe =
        Container.plain(inspection)
            .withGpu(inspection)
            .with("--network=none")
            .run(List.of("bash", "-c", script));
    Output help = inspection.node().probe(describe.withTimeout(Duration.ofMinutes(10)));
    if (!help.stdout().contains("worker: ")) {
      return Finding.needsOperator(
          "A container of the image does not start",
          help.tail(),
          "Fix the cause that podman names. `strixup doctor` checks podman and its disk.");
    }
    Set<String> offered = options(help.stdout());
    if (offered.isEmpty()) {
      return Finding.needsOperator(
          "llama-server does not run in the image",
          help.tail(),
          "Set toolbox.image to one with llama.cpp, or leave it out for the default.");
    }
    Checklist checks = new Checklist(inspection);
    Optional<String> worker =
        WORKER_LINE.matcher(help.stdout()).results().map(line -> line.group(1)).findFirst();
    if (ServedModel.members(inspection).size() > 1
        && (worker.isEmpty() || !offered.contains("--rpc"))) {
      checks.fail(
          new Problem(
              "The image's llama.cpp has no RPC, which more than one node needs",
              worker.isEmpty()
                  ? "It has neither ggml-rpc-server nor rpc-server"
                  : "It has no --rpc",
              "Set toolbox.image to one built with GGML_RPC=ON, or llama.nodes to 1."));
    }
    for (String option : Flags.options(Flags.passed(inspection.settings().flags()))) {
      if (!offered.contains(option)) {
        checks.fail(
            new Problem(
                "The image's llama-server has no option " + option,
                "",
                "Correct llama.flags. `llama-server --help` in your toolbox lists the options."));
      }
    }
    for (Flag flag : Flags.implied(inspection.settings().flags())) {
      checks.note("The flag %s is not needed: strixup already does that".formatted(flag));
    }
    List<String> abilities =
        ABILITIES
            .matcher(help.stdout())
            .results()
            .flatMap(line -> Stream.of(line.group(1).split(",")))
            .toList();
    worker.ifPresent(path -> checks.fact(WORKER, path));
    checks.fact(
        OPTIONS,
        String.join(
            " ",
            ServeCommand.OPTIONAL.stream()
                .filter(each -> offered.contains(each) || abilities.contains(each))
                .toList()));
    return checks.finding();
  }

  private static Set<String> options(String help) {
    return OPTION_LINE
        .matcher(help)
        .results()
        .flatMap(line -> Stream.of(line.group().split(", +")))
        .collect(Collectors.toSet());
  }
}
