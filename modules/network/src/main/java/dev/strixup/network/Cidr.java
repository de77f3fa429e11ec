package dev.strixup.network;

import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** An IPv4 address with the length of its subnet's prefix. */
public record Cidr(long bits, int prefix) {
  private static final String OCTET = "(25[0-5]|2[0-4]\\d|1\\d\\d|[1-9]?\\d)";
  private static final Pattern FORM =
      Pattern.compile(String.join("\\.", OCTET, OCTET, OCTET, OCTET) + "(?:/(3[0-2]|[12]?\\d))?");

  /** An address without a prefix is a /32. */
  public static Optional<Cidr> parse(String text) {
    Matcher matcher = FORM.matcher(text);
    if (!matcher.matches()) {
      return Optional.empty();
    }
    long bits = 0;
    for (int octet = 1; octet <= 4; octet++) {
      bits = (bits << 8) | Long.parseLong(matcher.group(octet));
    }
    String prefix = matcher.group(5);
    return Optional.of(new Cidr(bits, prefix == null ? 32 : Integer.parseInt(prefix)));
  }

  public static Cidr of(String text) {
    return parse(text).orElseThrow(() -> new IllegalArgumentException("Not IPv4: " + text));
  }

  /** Returns the address with this host number in the subnet. Number 0 is the subnet itself. */
  public Cidr host(int number) {
    return new Cidr(bits - bits % size() + number, prefix);
  }

  public long capacity() {
    return size() - 2;
  }

  public boolean overlaps(Cidr other) {
    int shift = 32 - Math.min(prefix, other.prefix);
    return bits >> shift == other.bits >> shift;
  }

  boolean isUnicast() {
    long first = bits >> 24;
    return first != 0 && first != 127 && first < 224;
  }

  public String address() {
    return "%s.%s.%s.%s".formatted(bits >> 24, (bits >> 16) & 255, (bits >> 8) & 255, bits & 255);
  }

  /** The IPv4-mapped GID, as sysfs prints it. */
  public String gid() {
    return "0000:0000:0000:0000:0000:ffff:%04x:%04x".formatted(bits >> 16, bits & 0xffff);
  }

  @Override
  public String toString() {
    return address() + "/" + prefix;
  }

  private long size() {
    return 1L << (32 - prefix);
  }
}
