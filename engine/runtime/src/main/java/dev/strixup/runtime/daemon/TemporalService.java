package dev.strixup.runtime.daemon;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.strixup.runtime.BadInput;
import dev.strixup.runtime.CannotContinue;
import dev.strixup.runtime.Home;
import dev.strixup.runtime.Parallel;
import io.grpc.StatusRuntimeException;
import io.temporal.api.workflowservice.v1.DescribeNamespaceRequest;
import io.temporal.api.workflowservice.v1.DescribeNamespaceResponse;
import io.temporal.client.WorkflowClient;
import io.temporal.client.WorkflowClientOptions;
import io.temporal.common.converter.DataConverter;
import io.temporal.common.converter.DefaultDataConverter;
import io.temporal.common.converter.JacksonJsonPayloadConverter;
import io.temporal.common.converter.PayloadConverter;
import io.temporal.envconfig.ClientConfigProfile;
import io.temporal.envconfig.LoadClientConfigProfileOptions;
import io.temporal.serviceclient.GrpcCompression;
import io.temporal.serviceclient.RpcRetryOptions;
import io.temporal.serviceclient.WorkflowServiceStubs;
import io.temporal.serviceclient.WorkflowServiceStubsOptions;
import java.io.IOException;
import java.net.URLEncoder;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;

/**
 * A Temporal service: the local one, or whichever {@code TEMPORAL_ADDRESS} names.
 *
 * @param ui empty if it is not known
 * @param socket the local service's socket, which strixup uses instead of the address
 */
public record TemporalService(
    String address,
    String namespace,
    String ui,
    Optional<ClientConfigProfile> external,
    Optional<UnixSocket> socket) {
  private static final Duration PATIENCE = Duration.ofSeconds(60);

  public static TemporalService of(Home home) {
    Optional<String> address = home.variable("TEMPORAL_ADDRESS");
    if (address.isEmpty()) {
      return new LocalServer(home).service();
    }
    try {
      ClientConfigProfile profile =
          ClientConfigProfile.load(
              LoadClientConfigProfileOptions.newBuilder()
                  .setDisableFile(true)
                  .setEnvOverrides(withPlainSwitches(home))
                  .build());
      return new TemporalService(
          address.get(),
          home.variable("TEMPORAL_NAMESPACE").orElse("default"),
          home.variable("STRIXUP_UI").orElse(""),
          Optional.of(profile),
          Optional.empty());
    } catch (IOException | IllegalArgumentException e) {
      throw unusable(e);
    }
  }

  /**
   * Normalises the TLS switches. The Java SDK treats every value except "true" as off, even the 1
   * that Temporal's own command accepts.
   */
  private static Map<String, String> withPlainSwitches(Home home) {
    Map<String, String> variables = new HashMap<>(home.environment());
    for (String name : List.of("TEMPORAL_TLS", "TEMPORAL_TLS_DISABLE_HOST_VERIFICATION")) {
      variables.computeIfPresent(
          name,
          (key, value) ->
              switch (value.toLowerCase(Locale.ROOT)) {
                case "" -> null;
                case "1", "true" -> "true";
                case "0", "false" -> "false";
                default ->
                    throw new BadInput(
                        name + " is \"" + value + "\", which is neither on nor off",
                        "Set it to true or false, or unset it.");
              });
    }
    return variables;
  }

  public WorkflowClient connect(String identity) {
    WorkflowServiceStubsOptions.Builder options;
    try {
      options =
          external
              .map(
                  profile ->
                      WorkflowServiceStubsOptions.newBuilder(
                          profile.toWorkflowServiceStubsOptions()))
              .orElseGet(
                  () ->
                      WorkflowServiceStubsOptions.newBuilder()
                          .setTarget(address)
                          .setGrpcCompression(GrpcCompression.NONE));
    } catch (RuntimeException e) {
      throw unusable(e);
    }
    socket.ifPresent(local -> options.setChannelInitializer(local::carry));
    // By default gRPC waits up to two minutes before it dials a restarted server again.
    options.setConnectionBackoffResetFrequency(Duration.ofSeconds(1));
    options.setRpcRetryOptions(
        RpcRetryOptions.newBuilder()
            .setInitialInterval(Duration.ofMillis(100))
            .setMaximumInterval(Duration.ofSeconds(1))
            .setExpiration(Duration.ofSeconds(10))
            .validateBuildWithDefaults());
    return WorkflowClient.newInstance(
        WorkflowServiceStubs.newServiceStubs(options.build()),
        WorkflowClientOptions.newBuilder()
            .setDataConverter(converter())
            .setNamespace(namespace)
            .setIdentity(identity)
            .build());
  }

  /**
   * The converter ignores unknown fields, because a later release may add fields to data that an
   * older worker on the same queue reads.
   */
  public static DataConverter converter() {
    ObjectMapper mapper =
        JacksonJsonPayloadConverter.newDefaultObjectMapper()
            .disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES);
    PayloadConverter json = new JacksonJsonPayloadConverter(mapper);
    return new DefaultDataConverter(
            Stream.concat(
                    Stream.of(new CallCompressor(json)),
                    Stream.of(DefaultDataConverter.STANDARD_PAYLOAD_CONVERTERS))
                .toArray(PayloadConverter[]::new))
        .withPayloadConverterOverrides(json)
        .withFailureConverter(new PlainFailures());
  }

  /**
   * Waits until the namespace answers, and returns its description. Gives up at the deadline, or
   * when {@code hope} returns false.
   */
  public DescribeNamespaceResponse awaitReady(WorkflowClient client, BooleanSupplier hope) {
    Instant deadline = Instant.now().plus(external.isPresent() ? PATIENCE.dividedBy(4) : PATIENCE);
    while (true) {
      try {
        return client
            .getWorkflowServiceStubs()
            .blockingStub()
            .describeNamespace(
                DescribeNamespaceRequest.newBuilder().setNamespace(namespace).build());
      } catch (StatusRuntimeException e) {
        if (Instant.now().isAfter(deadline) || !hope.getAsBoolean()) {
          throw new CannotContinue(
              "The Temporal service at " + address + " does not serve the namespace " + namespace,
              String.valueOf(e.getMessage()),
              external.isPresent()
                  ? "Check the TEMPORAL_ variables, or unset TEMPORAL_ADDRESS to use the local engine."
                  : "See server.log in the state folder's logs.");
        }
        client.getWorkflowServiceStubs().getRawChannel().resetConnectBackoff();
        Parallel.sleep(Duration.ofMillis(100));
      }
    }
  }

  /** Returns the UI's page for a run, or the list of runs if the run id is empty. */
  public String page(String workflowId, String runId) {
    String list = ui + "/namespaces/" + namespace + "/workflows";
    return ui.isEmpty()
        ? ""
        : runId.isEmpty()
            ? list
            : list + "/" + URLEncoder.encode(workflowId, UTF_8) + "/" + runId + "/timeline";
  }

  private static BadInput unusable(Exception cause) {
    return new BadInput(
        "The TEMPORAL_ variables cannot be used: " + cause.getMessage(), "Fix or unset them.");
  }

  /** Omits the profile, which may hold an API key. */
  @Override
  public String toString() {
    return address + "/" + namespace;
  }
}
