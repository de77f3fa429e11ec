package dev.strixup.host;

import java.util.List;

/** The ranges of /etc/subuid or /etc/subgid, without one of which rootless podman cannot pull. */
record SubordinateIds(List<Range> ranges) {
  private static final long FIRST = 524_288;
  private static final long COUNT = 65_536;

  record Range(String owner, long first, long count) {}

  static SubordinateIds parse(String text) {
    return new SubordinateIds(
        text.lines()
            .filter(line -> line.matches("[^:#]+:\\d{1,10}:\\d{1,10}"))
            .map(line -> line.split(":"))
            .map(
                fields ->
                    new Range(fields[0], Long.parseLong(fields[1]), Long.parseLong(fields[2])))
            .toList());
  }

  boolean cover(String user, String uid) {
    return ranges.stream().map(Range::owner).anyMatch(List.of(user, uid)::contains);
  }

  /** A range that no one has, as usermod takes it. */
  String nextFree() {
    long first = ranges.stream().mapToLong(r -> r.first() + r.count()).reduce(FIRST, Math::max);
    return first + "-" + (first + COUNT - 1);
  }
}
