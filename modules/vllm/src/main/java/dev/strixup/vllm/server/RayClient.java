package dev.strixup.vllm.server;

import com.grack.nanojson.JsonWriter;
import dev.strixup.api.Inspection;
import dev.strixup.api.Problem;
import dev.strixup.api.StepFailure;
import dev.strixup.containers.Container;
import dev.strixup.toolkit.Json;
import java.util.Map;
import java.util.TreeMap;

/** How the server reaches the cluster's Ray, which starts its ranks. */
record RayClient(Inspection<?> inspection) {
  static final String ADDRESS = "ray.address";
  static final String TOKEN = "ray.token-file";
  static final String SERVICE = "ray.service";
  static final String ENV = "ray.env";

  /**
   * Returns the one variable through which Ray passes the given variables to the ranks. vLLM itself
   * passes on only those that a rank lacks, and only after its imports. Ray sets a job's variables
   * before the rank starts.
   */
  static Map<String, String> forRanks(Map<String, String> variables) {
    Map<String, String> literal = new TreeMap<>(variables);
    // Ray expands $NAME in one pass and has no escape syntax, so an unset variable is inserted to
    // separate each $ from what follows.
    literal.replaceAll((name, value) -> value.replace("$", "$${STRIXUP_UNSET}"));
    return Map.of(
        "RAY_JOB_CONFIG_JSON_ENV_VAR",
        JsonWriter.string(Map.of("runtime_env", Map.of("env_vars", literal))));
  }

  Container connect(Container container) {
    return container
        .beside(service())
        .env(
            Map.of(
                "RAY_ADDRESS",
                fact(ADDRESS),
                "RAY_AUTH_MODE",
                "token",
                "RAY_AUTH_TOKEN_PATH",
                fact(TOKEN),
                "RAY_DEDUP_LOGS",
                "0"));
  }

  String service() {
    return fact(SERVICE);
  }

  /** What the user has set under {@code ray.env}. */
  Map<String, String> variables() {
    Map<String, String> variables = new TreeMap<>();
    inspection
        .findFact(inspection.head(), ENV)
        .flatMap(Json::object)
        .ifPresent(given -> given.forEach((name, value) -> variables.put(name, value.toString())));
    return variables;
  }

  private String fact(String name) {
    return inspection
        .findFact(inspection.head(), name)
        .orElseThrow(
            () ->
                new StepFailure(
                    new Problem(
                        "vLLM is configured to use Ray, but Ray is not running",
                        "",
                        "Add ray to modules, or set vllm.executor to native.")));
  }
}
