/** Plans benchmarks and compares their results. */
package dev.strixup.runtime.bench;
