package dev.strixup.cli.view;

import static org.assertj.core.api.Assertions.assertThat;

import dev.strixup.runtime.Home;
import dev.strixup.runtime.watch.WatchRecord;
import dev.strixup.runtime.watch.WatchSpec;
import dev.strixup.runtime.watch.Webhook;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class WatchViewTest {
  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource({
    "SCHEDULED, false, false, true, attic is checked every 1 min",
    "SCHEDULED, false, true, true, a check is overdue",
    "SCHEDULED, true, false, true, the engine was stopped",
    "STOPPED, true, false, false, the engine is stopped",
    "PAUSED, false, false, false, its schedule is paused",
    "LOST, false, false, false, its schedule is lost"
  })
  void itSaysWhyNoCheckIsMade(
      WatchView.Checks checks, boolean stopped, boolean overdue, boolean watching, String said) {
    Home home = Home.of(folder, Map.of("STRIXUP_HOME", folder.toString()));
    WatchSpec spec = new WatchSpec(60, Webhook.NONE, Webhook.NONE, false, 0);

    WatchView view =
        new WatchView(
            "attic", Optional.of(spec), WatchRecord.read(home, "attic"), checks, stopped, overdue);

    assertThat(view.summary()).last().asString().contains(said);
    assertThat(view.json()).containsEntry("watching", watching).containsEntry("overdue", overdue);
  }
}
