package dev.strixup.cli.command;

import dev.strixup.cli.view.Anonymiser;
import dev.strixup.cli.view.DiagnosisView;
import dev.strixup.cli.view.ExitCode;
import dev.strixup.cli.view.Terminal;
import dev.strixup.cli.view.Words;
import dev.strixup.cli.workspace.AsApplied;
import dev.strixup.cli.workspace.CommandContext;
import dev.strixup.cli.workspace.InteractiveLogin;
import dev.strixup.runtime.Json;
import dev.strixup.runtime.nodes.ClusterAccess;
import dev.strixup.runtime.nodes.Diagnosis;
import dev.strixup.runtime.nodes.DryRun;
import dev.strixup.runtime.nodes.StepErrors;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.SortedMap;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    description = "Diagnose the cluster, even if strixup did not set it up. Changes nothing.",
    footer = "%nExamples:%n  strixup doctor%n  strixup doctor --report findings.json")
final class DoctorCommand extends FileCommand {
  @Option(
      names = "--report",
      paramLabel = "REPORT",
      description =
          "Write the findings to a file for a bug report, without names, addresses or secrets.")
  @Nullable Path report;

  @Override
  int run(CommandContext context, Terminal terminal) {
    if (report != null) {
      context.requireOwnProcess();
      requireApart(report);
    }
    AsApplied cluster = AsApplied.of(context, context.access(context.check(path)));
    ClusterAccess access = cluster.access();
    Diagnosis diagnosis = new Diagnosis();
    cluster.edited().ifPresent(diagnosis::edited);
    cluster.downSince().map(Words::date).ifPresent(diagnosis::takenDown);
    SortedMap<Integer, RuntimeException> unusable =
        new InteractiveLogin(access, terminal).attempt();
    unusable.forEach(
        (node, why) ->
            diagnosis.error(
                access.cluster().nodeNames().get(node), "ssh", StepErrors.explain(why, "")));
    DryRun.Reach reach =
        cluster.downSince().isPresent() ? DryRun.Reach.AS_A_RUN : DryRun.Reach.AS_FAR_AS_POSSIBLE;
    DryRun.of(access, context.modules(), reach, unusable.keySet()).forEach(diagnosis::add);
    DiagnosisView view = new DiagnosisView(diagnosis);
    terminal.lines(view.text());
    if (report != null) {
      Map<String, Object> content = new LinkedHashMap<>();
      content.put("strixup", RootCommand.Version.number());
      content.put("controller", System.getProperty("os.name") + ", Java " + Runtime.version());
      content.put(
          "bundles",
          context.bundles().list().stream()
              .map(b -> b.name() + " " + b.version() + " " + b.checksum())
              .toList());
      content.put("nodeCount", access.cluster().nodes().size());
      content.putAll(view.json(new Anonymiser(access.cluster())::apply));
      write(report, Json.pretty(content) + "\n");
      terminal.line("Wrote " + report + ". Read it before you share it.");
    }
    terminal.object(view.json(text -> text));
    return diagnosis.healthy() ? 0 : ExitCode.FAILED;
  }
}
