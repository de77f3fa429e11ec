/** The search of {@code tune}. Its records are stored, so their fields keep their names. */
package dev.strixup.workflows.tune;
