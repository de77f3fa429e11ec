package dev.strixup.runtime.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.strixup.api.Setting;
import dev.strixup.api.StepSpec;
import dev.strixup.api.Subject;
import dev.strixup.runtime.BadInput;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PortClaimsTest {
  /** A service with one port, and perhaps a second. */
  public record Listens(
      @Setting(value = "Port.", byDefault = "8000") int port,
      @Setting("Second port.") Optional<Integer> adminPort) {}

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "'a: {port: 81}\nb:\n  Port: 81'|4|81|b.port (c.yaml:4)|a.port (c.yaml:2)",
        "'a: {port: 8000}'|2|8000|a.port (c.yaml:2)|the default of b.port",
        "'b:'|2|8000|the default of b.port (c.yaml:2)|the default of a.port",
        "'a:\n  port: 81\n  admin-port: 81'|4|81|a.admin-port (c.yaml:4)|a.port (c.yaml:3)",
        "'a: {port: 72}\nb:'|2|72|a.port (c.yaml:2)|the agent in the module b (c.yaml:3)"
      })
  void aPortThatIsWantedTwiceIsRefusedWithBothPlaces(
      String text, int line, int port, String blamed, String holder) {
    assertThatThrownBy(() -> check(text))
        .isInstanceOf(BadInput.class)
        .hasMessage(
            "c.yaml:%d: port %d is wanted twice: by %s and by %s", line, port, blamed, holder);
  }

  @Test
  void differentPortsAndModulesThatDoNotRunAreAccepted() {
    assertThat(check("a: {port: 81}").modules()).containsExactly("a", "b");
    assertThat(check("modules: [a]\nb: {port: 8000}").modules()).containsExactly("a");
  }

  private static Cluster check(String text) {
    return ClusterFile.parse(Path.of("c.yaml"), "nodes: [a.invalid]\n" + text)
        .check(new TreeMap<>(Map.of("a", module("a", 71), "b", module("b", 72))))
        .cluster();
  }

  private static ModuleContents module(String name, int agent) {
    Subject<Listens> subject =
        new Subject<>() {
          @Override
          public Class<Listens> settings() {
            return Listens.class;
          }

          @Override
          public Map<String, Integer> ports(Listens settings) {
            Map<String, Integer> ports =
                new HashMap<>(Map.of("port", settings.port(), "the agent", agent));
            settings.adminPort().ifPresent(port -> ports.put("admin-port", port));
            return ports;
          }
        };
    StepSpec<Listens> spec = StepSpec.of(name + ".serve", Listens.class).build();
    return new ModuleContents(
        Samples.module(spec).steps(), Optional.of(subject), false, List.of(), Map.of());
  }
}
