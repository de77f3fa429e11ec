package dev.strixup.gateway;

import com.grack.nanojson.JsonObject;
import dev.strixup.api.Change;
import dev.strixup.api.Command;
import dev.strixup.api.Finding;
import dev.strixup.api.Inspection;
import dev.strixup.api.Output;
import dev.strixup.api.Problem;
import dev.strixup.api.Shell;
import dev.strixup.api.Step;
import dev.strixup.api.StepFailure;
import dev.strixup.api.StepSpec;
import dev.strixup.containers.Container;
import dev.strixup.toolkit.BatchRead;
import dev.strixup.toolkit.Json;
import dev.strixup.toolkit.NodeFiles;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.osgi.service.component.annotations.Component;

/**
 * Writes the gateway's settings to the head, and applies them to a running gateway. No request is
 * interrupted: the scheduler reads its files for each request, and nginx reloads gracefully.
 */
@Component(service = Step.class)
public final class ApplySettings extends GatewayStep {
  private static final String RELOAD_DUE = SettingsFiles.path("reload-due");
  private static final Command USER_ID = Command.of("id", "-u");
  private static final String APPLY = "Run `strixup apply`.";

  @Override
  public StepSpec<GatewaySettings> spec() {
    // The address to listen on may be the fabric's.
    return step("settings")
        .after("gateway.package", "host.user", "network")
        .uses(Container.ADDRESS, ModelsFile.SSH_CONFIG)
        .may("Write the gateway's settings and the checksums of its keys")
        .build();
  }

  @Override
  Finding examine(Inspection<GatewaySettings> inspection) {
    List<String> paths = new ArrayList<>(List.of(RELOAD_DUE));
    SettingsFiles.NAMES.forEach(name -> paths.add(SettingsFiles.path(name)));
    BatchRead head = BatchRead.of(inspection.node(), paths, USER_ID);
    Map<String, String> wanted =
        new TreeMap<>(
            SettingsFiles.plain(inspection.settings(), head.read(USER_ID).strip().equals("0")));
    wanted.put(SettingsFiles.MODELS, ModelsFile.text(inspection));
    Finding.Satisfied satisfied = Finding.satisfied();
    if (!inspection.repairing()) {
      wanted.putAll(SettingsFiles.secret(Credentials.of(inspection)));
    } else {
      wanted.putAll(appliedSecrets(inspection, head));
      if (currentSecrets(inspection).filter(now -> changed(head, now).isEmpty()).isEmpty()) {
        satisfied =
            satisfied.warning(
                new Problem(
                    "A change to the gateway's keys or certificate is not applied yet",
                    "",
                    "Run `strixup apply` once the change is complete."));
      }
    }
    List<String> changed = changed(head, wanted);
    if (changed.isEmpty() && head.file(RELOAD_DUE).isEmpty()) {
      return isOverfull(inspection) ? Finding.waiting("Unloading models to make room") : satisfied;
    }
    String diff =
        wanted.entrySet().stream()
            .filter(file -> changed.contains(file.getKey()))
            .map(
                file ->
                    SettingsFiles.diff(
                        file.getKey(),
                        head.text(SettingsFiles.path(file.getKey())),
                        file.getValue()))
            .filter(lines -> !lines.isEmpty())
            .collect(Collectors.joining("\n"));
    boolean keysOnly = changed.equals(List.of(SettingsFiles.KEYS));
    return Finding.drift(
        Change.of(
                keysOnly ? "Update the API keys" : "Set up the gateway",
                shell -> install(shell, wanted))
            .withDiff(diff));
  }

  /**
   * Whether on-demand models must be unloaded first. An always-loaded model must not start while
   * they occupy its memory.
   */
  private static boolean isOverfull(Inspection<GatewaySettings> inspection) {
    return inspection.settings().placement().isPresent()
        && new Scheduler(inspection.node()).state().filter(Scheduler.State::overfull).isPresent();
  }

  private static List<String> changed(BatchRead head, Map<String, String> wanted) {
    return wanted.entrySet().stream()
        .filter(
            file ->
                !head.file(SettingsFiles.path(file.getKey()))
                    .equals(Optional.of(file.getValue().strip())))
        .map(Map.Entry::getKey)
        .toList();
  }

  /**
   * Returns the secrets that the head already has. A repair must not activate a key that nobody has
   * applied.
   */
  private static Map<String, String> appliedSecrets(
      Inspection<GatewaySettings> inspection, BatchRead head) {
    GatewaySettings settings = inspection.settings();
    String keys = head.text(SettingsFiles.path(SettingsFiles.KEYS));
    String pem = head.text(SettingsFiles.path(SettingsFiles.PEM));
    if (settings.allKeys().isEmpty() && settings.tls().isEmpty()) {
      return SettingsFiles.secret(Credentials.of(inspection));
    }
    if (!Json.object(keys).map(JsonObject::keySet).equals(Optional.of(settings.allKeys().keySet()))
        || pem.isEmpty() != settings.tls().isEmpty()) {
      throw new StepFailure(
          new Problem(
              "The head has lost the keys or the certificate that were applied", "", APPLY));
    }
    return Map.of(SettingsFiles.KEYS, keys + "\n", SettingsFiles.PEM, pem + "\n");
  }

  private static Optional<Map<String, String>> currentSecrets(
      Inspection<GatewaySettings> inspection) {
    try {
      return Optional.of(SettingsFiles.secret(Credentials.of(inspection)));
    } catch (StepFailure missingOrEmpty) {
      return Optional.empty();
    }
  }

  private static void install(Shell shell, Map<String, String> files) {
    files.forEach(
        (name, text) ->
            shell.run(NodeFiles.USER.write(SettingsFiles.path("draft/" + name), "600", text)));
    Output output =
        shell.attempt(
            Command.script(
                ApplySettings.class,
                "install.sh",
                InstallNginx.PROGRAM,
                SettingsFiles.FOLDER,
                Services.NGINX.name()));
    if (!output.ok()) {
      throw new StepFailure(
          new Problem(
              "nginx rejected the gateway's settings",
              output.tail(),
              "gateway.listen must be an address of the head, gateway.port must be free, and"
                  + " gateway.tls.key must belong to the certificate."));
    }
  }
}
