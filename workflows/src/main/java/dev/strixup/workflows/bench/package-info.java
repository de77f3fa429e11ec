/** The workflow of {@code bench}. Its records are stored, so do not rename their fields. */
package dev.strixup.workflows.bench;
