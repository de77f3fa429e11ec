package dev.strixup.toolkit;

import static org.assertj.core.api.Assertions.assertThat;

import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

class JsonTest {
  @Property(seed = "5", tries = 200)
  void theLastLabelledObjectIsFoundAmongAnyOtherLines(@ForAll String noise) {
    String log = "result: {\"n\": 1}\n" + noise + "\nresult: {\"n\": 2}\n" + noise;
    assertThat(Json.after("result: ", log).orElseThrow().getInt("n")).isEqualTo(2);
  }

  @Property(seed = "5", tries = 200)
  void anObjectThatWasCutOffIsNone(@ForAll String text) {
    assertThat(Json.object("{\"a\": [" + text)).isEmpty();
  }
}
