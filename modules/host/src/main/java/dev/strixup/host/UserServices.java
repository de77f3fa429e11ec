package dev.strixup.host;

import dev.strixup.api.Command;
import dev.strixup.toolkit.Fields;
import java.util.List;

/**
 * The user's systemd instance, from which every service inherits its groups and limits.
 *
 * @param groupIds the groups of the running process
 * @param memlock the hard memlock limit of the running process: "unlimited", or bytes
 * @param memlockSaved whether its unit lifts the limit at the next start
 */
record UserServices(String state, List<String> groupIds, String memlock, boolean memlockSaved) {
  static Command query(String uid) {
    return Command.script(UserServices.class, "user-manager.sh", uid);
  }

  static UserServices parse(String text) {
    Fields fields = Fields.parse(text, '=');
    return new UserServices(
        fields.get("ActiveState"),
        List.of(fields.get("Groups").split("\\s+")),
        fields.get("LiveMemlock"),
        fields.get("LimitMEMLOCK").equals("infinity"));
  }

  boolean running() {
    return state.equals("active");
  }

  boolean changing() {
    return state.endsWith("ing");
  }
}
