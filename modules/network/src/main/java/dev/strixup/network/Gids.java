package dev.strixup.network;

import dev.strixup.toolkit.Survey;
import java.util.List;
import java.util.Optional;

/** Looks up a RoCE port's GID. Its index differs between cards and moves when addresses change. */
final class Gids {
  private Gids() {}

  static List<String> files(End end) {
    return end.transport() == Transport.ROCE
        ? List.of(folder(end) + "gids/*", folder(end) + "gid_attrs/*/*")
        : List.of();
  }

  /** The index of the RoCE v2 entry for the address on the end's interface. */
  static Optional<String> index(Survey survey, End end, Cidr address) {
    String folder = folder(end);
    return survey.paths(folder + "gids/*").stream()
        .filter(path -> survey.text(path).equals(address.gid()))
        .map(path -> path.substring(path.lastIndexOf('/') + 1))
        .filter(index -> survey.text(folder + "gid_attrs/types/" + index).equals("RoCE v2"))
        .filter(index -> survey.text(folder + "gid_attrs/ndevs/" + index).equals(end.name()))
        .findFirst();
  }

  private static String folder(End end) {
    return "/sys/class/infiniband/" + end.rdmaDevice() + "/ports/" + end.rdmaPort() + "/";
  }
}
