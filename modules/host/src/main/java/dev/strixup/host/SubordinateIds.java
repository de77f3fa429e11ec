package dev.strixup.host;

import java.util.List;

/** The ranges of /etc/subuid or /etc/subgid. An image's files may have any owner up to 65535. */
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
    return ranges.stream()
            .filter(range -> List.of(user, uid).contains(range.owner()))
            .mapToLong(Range::count)
            .sum()
        // The user's own id maps to root in the container, so one id fewer is enough.
        >= COUNT - 1;
  }

  /** Whether podman still uses too few ids, according to the output of live-ids.sh. */
  static boolean tooFewAreLive(String counts) {
    return counts
        .lines()
        .anyMatch(count -> count.matches("\\d{1,10}") && Long.parseLong(count) < COUNT);
  }

  /** Returns an unused range, in the format that usermod takes. */
  String nextFree() {
    long first = ranges.stream().mapToLong(r -> r.first() + r.count()).reduce(FIRST, Math::max);
    return first + "-" + (first + COUNT - 1);
  }
}
