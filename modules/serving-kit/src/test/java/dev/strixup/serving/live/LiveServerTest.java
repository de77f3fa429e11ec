package dev.strixup.serving.live;

import static org.assertj.core.api.Assertions.assertThat;

import com.grack.nanojson.JsonObject;
import dev.strixup.api.Command;
import dev.strixup.api.Node;
import dev.strixup.api.Output;
import dev.strixup.serving.ServerNames;
import dev.strixup.serving.service.Supervisor;
import dev.strixup.serving.service.SupervisorReport;
import dev.strixup.testkit.Program;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LiveServerTest {
  private final LiveServer server =
      new LiveServer(new Supervisor(ServerNames.first("any", 1)), new NoGauges());

  @ParameterizedTest
  @CsvSource({
    "0, 1, true,  works",
    "3, 0, false, works",
    "1, 0, true,  works complete",
    "1, 1, false, works complete"
  })
  void aRequestDecidesWhenTheVerbCrashes(int works, int complete, boolean working, String verbs) {
    Head head = new Head("{\"task\": \"chat\"}", works, complete, new ArrayList<>());

    assertThat(server.working(head)).isEqualTo(working);
    assertThat(head.asked()).containsExactly(verbs.split(" "));
  }

  @ParameterizedTest
  @CsvSource({"0, true", "1, false"})
  void anEarlierSupervisorGetsOnlyTheRequest(int complete, boolean working) {
    Head head = new Head("{\"rank\": 0}", 0, complete, new ArrayList<>());

    assertThat(server.working(head)).isEqualTo(working);
    assertThat(head.asked()).containsExactly("complete");
  }

  /** A head whose supervisor reports "serving", and exits from the two verbs with these codes. */
  private record Head(String config, int works, int complete, List<String> asked) implements Node {
    @Override
    public String name() {
      return "head";
    }

    @Override
    public int index() {
      return 0;
    }

    @Override
    public Output probe(Command command) {
      if (command.arguments().get(0).equals("read-file.sh")) {
        return Program.prints("644\n" + config);
      }
      String verb = command.arguments().get(3);
      if (command.arguments().get(2).contains("report.py")) {
        return Program.prints("{\"phase\": \"serving\"}");
      }
      asked.add(verb);
      return new Output(verb.equals("works") ? works : complete, "", "");
    }
  }

  private static final class NoGauges implements Gauges {
    @Override
    public JsonObject dialect() {
      return new JsonObject();
    }

    @Override
    public boolean overRdma(SupervisorReport report) {
      return false;
    }

    @Override
    public List<String> morePages() {
      return List.of();
    }

    @Override
    public Optional<Double> cacheShare(Pages pages) {
      return Optional.empty();
    }

    @Override
    public double uncountedTokens(Pages pages) {
      return 0;
    }

    @Override
    public List<String> limits(ServerClient server) {
      return List.of();
    }
  }
}
