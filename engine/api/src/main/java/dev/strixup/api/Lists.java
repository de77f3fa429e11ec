package dev.strixup.api;

import java.util.List;
import java.util.stream.Stream;

final class Lists {
  private Lists() {}

  static <T> List<T> plus(List<T> list, T item) {
    return concat(list, List.of(item));
  }

  static <T> List<T> concat(List<T> first, List<T> second) {
    return Stream.concat(first.stream(), second.stream()).toList();
  }
}
