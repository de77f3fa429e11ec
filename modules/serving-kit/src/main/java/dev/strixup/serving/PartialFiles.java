package dev.strixup.serving;

import java.util.Comparator;
import java.util.List;
import java.util.SortedMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Reads the notes that {@code download.py} keeps beside a file that has holes: an empty file named
 * {@code FILE.arrived-START-END} for each range of bytes that is on the disk.
 */
final class PartialFiles {
  private static final Pattern NOTE = Pattern.compile("(.+)\\.arrived-(\\d{1,18})-(\\d{1,18})");

  private record Range(long start, long end) {}

  private PartialFiles() {}

  /** Returns the file that a note describes. Any other path is returned unchanged. */
  static String fileOf(String path) {
    Matcher note = NOTE.matcher(path);
    return note.matches() ? note.group(1) : path;
  }

  /**
   * Returns how many bytes of a file have arrived. A file without notes has no holes.
   *
   * @param size the file's length, or -1 if it is not there
   * @param listing a listing that includes the file's notes
   */
  static long arrived(String path, long size, SortedMap<String, ?> listing) {
    List<Range> ranges =
        listing.subMap(path + ".arrived-", path + ".arrived.").keySet().stream()
            .map(NOTE::matcher)
            .filter(Matcher::matches)
            .map(note -> new Range(Long.parseLong(note.group(2)), Long.parseLong(note.group(3))))
            .sorted(Comparator.comparingLong(Range::start))
            .toList();
    if (ranges.isEmpty()) {
      return Math.max(0, size);
    }
    // Ranges overlap while new notes replace old ones.
    long bytes = 0;
    long reached = 0;
    for (Range range : ranges) {
      long end = Math.min(range.end(), size);
      bytes += Math.max(0, end - Math.max(range.start(), reached));
      reached = Math.max(reached, end);
    }
    return bytes;
  }
}
