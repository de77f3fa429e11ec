package dev.strixup.runtime.daemon;

import io.temporal.api.failure.v1.Failure;
import io.temporal.common.converter.DataConverter;
import io.temporal.common.converter.FailureConverter;
import io.temporal.failure.DefaultFailureConverter;

/** Keeps stack traces out of histories, where they would bury the cause. The log has them. */
final class PlainFailures implements FailureConverter {
  private final FailureConverter usual = new DefaultFailureConverter();

  @Override
  public RuntimeException failureToException(Failure failure, DataConverter converter) {
    return usual.failureToException(failure, converter);
  }

  @Override
  public Failure exceptionToFailure(Throwable thrown, DataConverter converter) {
    return plain(usual.exceptionToFailure(thrown, converter));
  }

  private static Failure plain(Failure failure) {
    Failure.Builder builder = failure.toBuilder().clearStackTrace();
    return (failure.hasCause() ? builder.setCause(plain(failure.getCause())) : builder).build();
  }
}
