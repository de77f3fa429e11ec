package dev.strixup.runtime.fake;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.sun.net.httpserver.HttpServer;
import dev.strixup.runtime.Json;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.commons.lang3.function.Failable;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** A server on loopback that keeps what is posted to it. */
public final class FakeWebhook implements AfterEachCallback {
  public final List<JsonNode> received = new CopyOnWriteArrayList<>();
  public final AtomicInteger gets = new AtomicInteger();
  public volatile int status = 204;

  private final HttpServer server =
      Failable.get(
          () -> HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0));

  public FakeWebhook() {
    server.createContext(
        "/",
        exchange -> {
          if (exchange.getRequestMethod().equals("GET")) {
            gets.incrementAndGet();
          } else if (status == 204) {
            received.add(
                Json.read(
                    new String(exchange.getRequestBody().readAllBytes(), UTF_8), JsonNode.class));
          }
          exchange.sendResponseHeaders(status, -1);
          exchange.close();
        });
    server.start();
  }

  public String url() {
    return "http://127.0.0.1:" + server.getAddress().getPort() + "/s3cret-topic";
  }

  public List<String> states() {
    return received.stream().map(alert -> alert.get("state").asText()).toList();
  }

  @Override
  public void afterEach(ExtensionContext context) {
    server.stop(0);
  }
}
