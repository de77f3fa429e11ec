package dev.strixup.cli.command;

import static org.assertj.core.api.Assertions.assertThat;

import dev.strixup.cli.view.StepsView;
import dev.strixup.runtime.Json;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Draws the architecture page's diagram from what {@code strixup steps} says. */
class StepsDiagramTest {
  private static final String PAGE = "docs/architecture.md";
  private static final String REDRAWN = "engine/cli/target/architecture.md";
  private static final Pattern DIAGRAM = Pattern.compile("(?s)(?<=%% Steps: ).*?(?=```)");

  @Test
  void theDiagramOfTheStepsIsCurrent(@TempDir Path folder) throws IOException {
    Commands strixup = new Commands(folder);
    Path file = strixup.file("nodes: [a.invalid, b.invalid]\nvllm: {model: org/model}\n");
    StepsView view = Json.read(strixup.run("steps", file, "--json").out(), StepsView.class);

    String page = Files.readString(Commands.ROOT.resolve(PAGE));
    Matcher drawn = DIAGRAM.matcher(page);
    assertThat(drawn.find()).as("%s has the diagram", PAGE).isTrue();
    String current = "drawn by StepsDiagramTest, not by hand\n" + mermaid(view.steps());
    Files.writeString(
        Commands.ROOT.resolve(REDRAWN),
        page.substring(0, drawn.start()) + current + page.substring(drawn.end()));
    assertThat(drawn.group())
        .withFailMessage("The steps have changed. Redraw them: cp %s %s", REDRAWN, PAGE)
        .isEqualTo(current);
  }

  /**
   * Steps that share a long list of predecessors are joined through a dot, which avoids an arrow
   * for each pair.
   */
  private static String mermaid(List<StepsView.Row> steps) {
    List<List<String>> dots = new ArrayList<>();
    StringBuilder text = new StringBuilder();
    for (StepsView.Row step : steps) {
      List<String> before = step.waitsFor();
      String from = String.join(" & ", before);
      long sharing = steps.stream().filter(other -> other.waitsFor().equals(before)).count();
      if (before.size() > 2 && sharing > 1) {
        if (!dots.contains(before)) {
          dots.add(before);
          text.append("  %s --> all%d((\" \"))\n".formatted(from, dots.size()));
        }
        from = "all" + (dots.indexOf(before) + 1);
      }
      text.append("  ").append(from.isEmpty() ? "" : from + " --> ").append(step.id()).append('\n');
    }
    return text.toString();
  }
}
