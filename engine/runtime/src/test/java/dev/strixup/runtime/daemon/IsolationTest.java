package dev.strixup.runtime.daemon;

import static org.assertj.core.api.Assertions.assertThat;

import dev.strixup.runtime.PrivateFiles;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class IsolationTest {
  @TempDir Path sysctl;

  @Test
  void theRemedyChangesOnlyTheSettingThatForbidsTheNamespace() {
    PrivateFiles.write(sysctl.resolve("kernel/apparmor_restrict_unprivileged_userns"), "1\n");
    PrivateFiles.write(sysctl.resolve("kernel/unprivileged_userns_clone"), "1\n");
    PrivateFiles.write(sysctl.resolve("user/max_user_namespaces"), "63000\n");

    assertThat(Isolation.remedy(sysctl))
        .contains("printf '%s\\n' kernel.apparmor_restrict_unprivileged_userns=0 |\n    sudo tee");
  }

  @Test
  void noSettingIsProposedWhereNoneWouldHelp() {
    assertThat(Isolation.remedy(sysctl)).contains("iproute2").doesNotContain("sysctl");
    assertThat(Isolation.remedy(sysctl.resolve("absent")))
        .isEqualTo("Only Linux has network namespaces.");
  }
}
