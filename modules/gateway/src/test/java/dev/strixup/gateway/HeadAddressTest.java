package dev.strixup.gateway;

import static org.assertj.core.api.Assertions.assertThat;

import dev.strixup.api.Command;
import dev.strixup.api.Node;
import dev.strixup.api.Output;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class HeadAddressTest {
  private static final String ADDRESSES =
      "fab0@if9   UP   192.168.100.1/30 \nlan0   UP   192.0.2.7/24 192.0.2.8/24 \n";

  @ParameterizedTest
  @CsvSource({
    "198.51.100.1 5000 198.51.100.2 22, default via 192.0.2.1 dev lan0, 198.51.100.2",
    "127.0.0.1 5000 127.0.0.1 22,       default via 192.0.2.1 dev lan0, 192.0.2.7",
    "2001:db8::1 5000 2001:db8::2 22,   default via 192.0.2.1 dev lan0, 192.0.2.7",
    "'', '', 192.168.100.1"
  })
  void anExposedApiIsShownUnderAnAddressAndNotTheAlias(String login, String route, String shown) {
    Node head =
        new Node() {
          @Override
          public String name() {
            return "alias";
          }

          @Override
          public int index() {
            return 0;
          }

          @Override
          public Output probe(Command batch) {
            String end = "\036" + 0 + "\036";
            return new Output(
                0, "\036" + login + end + route + end + ADDRESSES + end, "\036".repeat(3));
          }
        };

    assertThat(new Address(Choices.EXPOSED, head).url()).isEqualTo("https://" + shown + ":8000/v1");
  }
}
