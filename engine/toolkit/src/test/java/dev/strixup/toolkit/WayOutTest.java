package dev.strixup.toolkit;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import com.sun.net.httpserver.HttpServer;
import dev.strixup.api.Command;
import dev.strixup.api.Output;
import dev.strixup.testkit.LocalNode;
import dev.strixup.testkit.Program;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Real start-up files and real clients, and a proxy on loopback that echoes each request. */
class WayOutTest {
  @TempDir Path home;
  private HttpServer proxy;

  @BeforeEach
  void startProxy() throws IOException {
    proxy = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    proxy.createContext(
        "/",
        exchange -> {
          byte[] body =
              (exchange.getRequestURI() + " " + exchange.getRequestHeaders().get("Authorization"))
                  .getBytes(UTF_8);
          exchange.getResponseHeaders().add("Link", "<next>");
          exchange.sendResponseHeaders(404, body.length);
          exchange.getResponseBody().write(body);
          exchange.close();
        });
    proxy.start();
  }

  @AfterEach
  void stopProxy() {
    proxy.stop(0);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "export WANTED='a b'",
        "case $- in *i*) ;; *) return;; esac; printf hello; export WANTED='a b'",
        "export WANTED='a b'; exec sh",
        "export WANTED='a b'; case $- in *i*) exec false;; esac"
      })
  void aVariableIsFoundAsAtAPrompt(String startUp) throws IOException {
    assertThat(LoginEnvironment.of(loggingInWith(startUp)).get("WANTED")).hasValue("a b");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"WANTED=a b", "#WANTED=c\nexport WANTED=\"a b\"\n", " WANTED='a b' # why\r\n"})
  void theSystemsVariablesAreReadAfresh(String file) throws IOException {
    Files.writeString(home.resolve("environment"), file);
    assertThat(LoginEnvironment.of(loggingInWith("")).get("WANTED")).hasValue("a b");
  }

  @ParameterizedTest
  @ValueSource(strings = {"curl", "python3"})
  void aRequestTakesTheProxyAndKeepsSecretsOutOfArguments(String client) throws IOException {
    LocalNode plain = loggingInWith("export HTTP_PROXY=" + address() + " http_proxy= no_proxy=x");
    assumeFalse(plain.probe(Command.of(client, "--version")).exitCode() == 127);
    LocalNode node =
        new LocalNode(home) {
          @Override
          public Output probe(Command command) {
            return command.arguments().contains("curl") && !client.equals("curl")
                ? Program.fails(127, "")
                : super.probe(command);
          }
        };

    Web.Answer answer = Web.get(node, "http://127.0.0.1:1/page", "Authorization: Bearer hush");

    assertThat(answer.status()).isEqualTo(404);
    assertThat(answer.body()).isEqualTo("http://127.0.0.1:1/page [Bearer hush]");
    assertThat(answer.header("Link")).hasValue("<next>");
    assertThat(node.commands.toString()).doesNotContain("hush", "s3cret");
  }

  @Test
  void aProxyThatIsDownIsNamedWithoutItsPassword() throws IOException {
    LocalNode node = loggingInWith("export http_proxy=" + address() + " no_proxy=x");
    proxy.stop(0);

    Web.Answer answer = Web.get(node, "http://127.0.0.1:1/page");

    assumeFalse(answer.status() == Web.NO_CLIENT);
    assertThat(answer.status()).isEqualTo(Web.NO_ANSWER);
    assertThat(answer.body()).contains("http_proxy=http://127.0.0.1:").doesNotContain("s3cret");
    assertThat(Causes.remedy(answer.body())).contains("the proxy in the evidence");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "write /var/tmp/storage1/2: no space left on device | is full",
        "potentially insufficient UIDs or GIDs available in user namespace | subordinate ids",
        "mkdir: cannot create directory 'hub/models--a': Permission denied | its owner",
        "ops@peer: Permission denied (publickey). | SSH between the nodes",
        "curl: (56) CONNECT tunnel failed, response 407 | a user and a password",
        "proxyconnect tcp: dial tcp 127.0.0.1:3128: connect: connection refused | The proxy does",
        "authentication required. The user's login sets http_proxy=x | user and password",
        "Temporary failure resolving 'mirror.test' | DNS",
        "dial tcp 127.0.0.1:5000: connect: connection refused | If the way out is a proxy",
        "x509: certificate signed by unknown authority | trust store",
        "E: Unable to locate package perftest | lack a package",
        "Segmentation fault | not known"
      })
  void theRemedyFollowsFromTheOutput(String output, String remedy) {
    assertThat(Causes.remedy(output)).contains(remedy);
  }

  private String address() {
    return "http://ops:s3cret@127.0.0.1:" + proxy.getAddress().getPort();
  }

  private LocalNode loggingInWith(String startUp) throws IOException {
    Files.writeString(home.resolve(".profile"), startUp + "\n");
    return new LocalNode(home);
  }
}
