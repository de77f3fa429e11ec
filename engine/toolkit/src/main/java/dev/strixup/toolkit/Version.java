package dev.strixup.toolkit;

import java.math.BigInteger;
import java.util.Arrays;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/** Orders versions by their runs of digits, so that 6.18.10 comes after 6.18.4. */
public final class Version {
  private static final Pattern DIGITS = Pattern.compile("\\d+");

  private Version() {}

  public static boolean atLeast(String version, String minimum) {
    return Arrays.compare(numbers(version), numbers(minimum)) >= 0;
  }

  private static BigInteger[] numbers(String version) {
    return DIGITS
        .matcher(version)
        .results()
        .map(MatchResult::group)
        .map(BigInteger::new)
        .toArray(BigInteger[]::new);
  }
}
