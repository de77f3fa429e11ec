/** The search of {@code tune}. Its records are stored, so do not rename their fields. */
package dev.strixup.workflows.tune;
