/** Follows a server until it answers, and judges the answer. */
package dev.strixup.serving.proof;
