package dev.strixup.gateway;

import dev.strixup.api.Command;
import dev.strixup.api.Node;
import dev.strixup.toolkit.BatchRead;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/**
 * Finds the head's IPv4 address for clients. The head's name may be an SSH alias, which clients
 * cannot resolve.
 */
final class HeadAddress {
  private static final Command LOGIN = Command.of("printenv", "SSH_CONNECTION");
  private static final Command ROUTES = Command.of("ip", "-4", "route", "show", "default");
  private static final Command ADDRESSES =
      Command.of("ip", "-4", "-brief", "address", "show", "up", "scope", "global");

  private HeadAddress() {}

  /**
   * Returns the address that this SSH session connected to, or else that of the default route's
   * interface, or else any address.
   */
  static Optional<String> of(Node head) {
    BatchRead batch = BatchRead.of(head, List.of(), LOGIN, ROUTES, ADDRESSES);
    String addresses = batch.output(ADDRESSES).stdout();
    return first("^\\S+ \\d+ (?!127\\.)([\\d.]+) ", batch.output(LOGIN).stdout())
        .or(
            () ->
                first(" dev (\\S+)", batch.output(ROUTES).stdout())
                    .flatMap(
                        device ->
                            first(
                                "(?m)^" + Pattern.quote(device) + "[@ ].*? ([\\d.]+)/", addresses)))
        .or(() -> first(" ([\\d.]+)/", addresses));
  }

  private static Optional<String> first(String pattern, String text) {
    return Pattern.compile(pattern)
        .matcher(text)
        .results()
        .map(found -> found.group(1))
        .findFirst();
  }
}
