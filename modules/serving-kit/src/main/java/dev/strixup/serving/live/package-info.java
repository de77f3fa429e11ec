/** The current state and activity of a running server, for {@code status} and {@code connect}. */
package dev.strixup.serving.live;
