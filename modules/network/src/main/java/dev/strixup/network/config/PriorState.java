package dev.strixup.network.config;

import dev.strixup.api.Command;
import dev.strixup.network.Cidr;
import dev.strixup.network.StateFiles;
import dev.strixup.toolkit.BatchRead;
import dev.strixup.toolkit.Fields;
import dev.strixup.toolkit.NodeFiles;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The state that a purge restores. No manager undoes an address or an MTU when their file is
 * deleted.
 *
 * @param link the interface before strixup first changed it
 * @param file the file that strixup wrote
 * @param digest the digest of that file's text, which shows whether a person has edited it since
 */
record PriorState(LiveLink link, String file, String digest) {
  static final Command DELETE = NodeFiles.ROOT.delete(StateFiles.FABRIC_BEFORE);

  static Optional<PriorState> from(BatchRead batch) {
    Fields fields = Fields.parse(batch.text(StateFiles.FABRIC_BEFORE), '=');
    LiveLink link =
        new LiveLink(
            fields.get("interface"),
            Stream.of(fields.get("addresses").split(" "))
                .flatMap(each -> Cidr.parse(each).stream())
                .toList(),
            fields.number("mtu").orElse(0),
            Boolean.parseBoolean(fields.get("up")));
    return Optional.of(new PriorState(link, fields.get("file"), fields.get("digest")))
        .filter(prior -> link.exists() && !link.device().isEmpty());
  }

  Command write() {
    String addresses = String.join(" ", link.addresses().stream().map(Cidr::toString).toList());
    return NodeFiles.ROOT.write(
        StateFiles.FABRIC_BEFORE,
        "644",
        "interface=%s\naddresses=%s\nmtu=%s\nup=%s\nfile=%s\ndigest=%s\n"
            .formatted(link.device(), addresses, link.mtu(), link.up(), file, digest));
  }
}
