package dev.strixup.cli.relay;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.strixup.cli.view.Terminal;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintStream;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.ToIntBiFunction;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(60)
class CommandSocketTest {
  private static final Request REQUEST =
      new Request(
          Path.of("/opt/strixup"),
          Path.of("/home/a b"),
          new Terminal.Screen(24, 80, true, false),
          List.of("apply", "", "a\nb = \u00e9"),
          Map.of("EMPTY", "", "TOKEN", "x=y"));

  private final ByteArrayOutputStream out = new ByteArrayOutputStream();
  private final ByteArrayOutputStream err = new ByteArrayOutputStream();
  private final InputStream in = new ByteArrayInputStream("yes\n".getBytes(UTF_8));
  private final CommandClient client =
      new CommandClient(in, new PrintStream(out, true, UTF_8), new PrintStream(err, true, UTF_8));

  @TempDir Path folder;

  @Test
  void theRequestBothStreamsAndTheExitCodeArriveWholeAndInputIsLeftUnread() throws IOException {
    AtomicReference<Request> received = new AtomicReference<>();
    String text = "\u00e9".repeat(300_000);

    OptionalInt code =
        run(
            (request, caller) -> {
              received.set(request);
              caller.out().print(text);
              caller.err().print("parked");
              return 3;
            });

    assertThat(code).hasValue(3);
    assertThat(received).hasValue(REQUEST);
    assertThat(List.of(out.toString(UTF_8), err.toString(UTF_8))).containsExactly(text, "parked");
    assertThat(in.available()).isEqualTo(4);
  }

  @Test
  void aQuestionIsAnsweredFromTheCallersInputUntilThatEnds() {
    List<Optional<String>> answers = new CopyOnWriteArrayList<>();

    run(
        (request, caller) -> {
          Terminal terminal =
              new Terminal(caller.in(), caller.out(), caller.err(), request.screen());
          answers.addAll(List.of(terminal.ask("Go ahead?"), terminal.ask("Sure?")));
          return 0;
        });

    assertThat(answers).containsExactly(Optional.of("yes"), Optional.empty());
  }

  @Test
  void aCommandThatIsGivenBackHasNoExitCodeAndKeepsItsBookmark() {
    OptionalInt code =
        run(
            (request, caller) -> {
              caller.agreed("digest");
              caller.mark(
                  new Bookmark("attic", "attic/1-apply", "id", "digest", "apply", "c.yaml", 7));
              caller.dismiss();
              caller.out().print("too late");
              return 1;
            });

    assertThat(code).isEmpty();
    assertThat(client.attempt())
        .isEqualTo(
            new EarlierAttempt(
                true,
                Optional.of("digest"),
                Optional.of(
                    new Bookmark("attic", "attic/1-apply", "id", "digest", "apply", "c.yaml", 7))));
    assertThat(out.size()).isZero();
  }

  @Test
  void aCallerThatGoesAwayDuringAQuestionIsNoticed() throws IOException {
    CompletableFuture<List<Object>> seen = new CompletableFuture<>();
    CommandServer.start(
        socket(),
        (request, caller) -> {
          Terminal terminal =
              new Terminal(caller.in(), caller.out(), caller.err(), request.screen());
          seen.complete(List.of(terminal.ask("Go ahead?"), caller.present()));
          return 0;
        });

    try (Wire wire = new Wire(SocketChannel.open(UnixDomainSocketAddress.of(socket())))) {
      wire.send(Wire.Kind.REQUEST, REQUEST.words());
      while (wire.receive().kind() != Wire.Kind.INPUT) {
        assertThat(seen).isNotDone();
      }
    }

    assertThat(seen.join()).containsExactly(Optional.empty(), false);
  }

  @Test
  void aWorkerThatIsFrozenOrDeadLeavesTheCommandToItsOwnProcess() throws IOException {
    try (ServerSocketChannel frozen = ServerSocketChannel.open(StandardProtocolFamily.UNIX)) {
      frozen.bind(UnixDomainSocketAddress.of(socket()));
      assertThat(client.run(socket(), REQUEST)).isEmpty();
    }
    assertThat(socket()).exists();
    assertThat(client.run(socket(), REQUEST)).isEmpty();
    assertThat(run((request, caller) -> 0)).as("the next worker").hasValue(0);
  }

  @Test
  void aPathTooLongForASocketDoesNotStopTheWorker() throws IOException {
    Path socket = Files.createDirectory(folder.resolve("x".repeat(120))).resolve("s");

    CommandServer.start(socket, (request, caller) -> 0);

    assertThat(client.run(socket, REQUEST)).isEmpty();
  }

  private OptionalInt run(ToIntBiFunction<Request, CallingProcess> command) {
    CommandServer.start(socket(), command);
    return client.run(socket(), REQUEST);
  }

  private Path socket() {
    return folder.resolve("s");
  }
}
